"""Which creatures to rate, and the share of the goal that one of each makes up. This only guides the search."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from statistics import geometric_mean

from yarps_sim.base.errors import InputError
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.creatures.arena import Arena
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.questions.shared.creatures.margins import short_of
from yarps_sim.questions.shared.creatures.packs import USUAL_COUNT, Pack
from yarps_sim.questions.shared.goals import Goals
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.suggest.bounds import TOO_EASY, TOO_HARD, Bounds
from yarps_sim.questions.suggest.creatures import Candidates, fit_to_fight
from yarps_sim.questions.suggest.kinds import MOST_FOES, Worths, is_archer, is_caster
from yarps_sim.questions.suggest.slot import Foes, Slot
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, together
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.scenario import Scenario

RUNS, TRIFLE_RUNS = 300, 2000
NEAR_ENOUGH = 3.5  # a margin from which to guess the rest of the way
YARDSTICKS, MIDDLING = 2, 5  # so many creatures give a day's scale: those of which about so many are deadly
DOING = "Rating creatures"
SHORTLIST, IN_A_THEME, STRONGEST = 10, 4, 4  # creatures rated at first; of each tag; and further ones, to stand alone
MOST_RATED, SPREAD = 48, 16  # of a larger pool, a spread is rated first, and never the whole
HowMany = Mapping[Creature, float]


def _spread(creatures: Sequence[Creature], most: int) -> list[Creature]:
    """So many at even steps, with the first and the last."""
    if len(creatures) <= most:
        return list(creatures)
    return [creatures[step * (len(creatures) - 1) // (most - 1)] for step in range(most)]


def _by_looks(creatures: Sequence[Creature], life: str) -> list[Creature]:
    """Weakest first, as far as their sheets tell."""
    places = dict.fromkeys(creatures, 0)
    for strengths in (
        {creature: -creature.sheet.precedence[0] for creature in creatures},
        {creature: creature.sheet.numbers.stats.get(life, 0) for creature in creatures},
    ):
        first_at = {value: place for place, value in reversed(list(enumerate(sorted(strengths.values()))))}
        for creature, strength in strengths.items():
            places[creature] += first_at[strength]
    return sorted(creatures, key=places.__getitem__)


def _in_reach(ranked: list[Creature], worths: Worths) -> list[Creature]:
    """The part of a ranking that is neither too weak in any number nor too strong alone, going by those rated."""
    rated = [(place, worths[creature]) for place, creature in enumerate(ranked) if creature in worths]
    first_useful = next((place for place, worth in rated if worth >= 1 / MOST_FOES), len(ranked) - 1)
    last_useful = next((place for place, worth in reversed(rated) if worth <= 1), 0)
    start = max((place for place, _ in rated if place < first_useful), default=0)
    stop = min((place for place, _ in rated if place > last_useful), default=len(ranked) - 1)
    return ranked[min(start, stop) : max(start, stop) + 1]


def _shortlist(ranked: list[Creature], star: Creature | None, most: int, chance: Random) -> list[Creature]:
    """A few of each of several tags, from weak to strong, so that each has others to be mixed with."""
    drawn = sorted(ranked, key=lambda _: chance.random())
    specialists = [list(filter(suits, drawn)) for suits in (is_caster, is_archer)]
    if star:
        specialists = [sorted(some, key=lambda one: not one.tags & star.tags) for some in specialists]
    firsts = [*([star] if star else []), *(some[0] for some in specialists if some)]
    chosen = dict.fromkeys(firsts)
    for first in (*firsts, *drawn):
        if len(chosen) >= most:
            break
        tags = sorted(first.tags)
        tag = tags[int(chance.random() * len(tags))] if tags else None
        kin = [one for one in drawn if one not in chosen and (tag in one.tags if tag else not one.tags)]
        lot = set(kin[: 2 * IN_A_THEME])
        chosen |= dict.fromkeys([first, *_spread([one for one in ranked if one in lot], IN_A_THEME)])
    return list(chosen | dict.fromkeys(ranked[-STRONGEST:]))


class Rater:
    """Planning is slow, and so is a day. So creatures are rated under the usual play, and apart from the rest of a day.

    A few of them then give the scale, in place and under the plan of the `leader`.
    """

    def __init__(self, work: Work, slot: Slot, pool: Candidates, goals: Goals) -> None:
        self.work, self.slot, self.pool, self.aim = work, slot, pool, Bounds(goals)
        self.is_a_day = len(slot.scenario.encounters) > 1
        self.leader: Scenario | None = None  # whose plan is held while encounters are screened
        self.worths: dict[Creature, float] = {}
        self.scale = 0.0
        self.ranked = _by_looks(pool.creatures, slot.scenario.game.life)
        if self.is_a_day and self.aim.ceilings:
            self._try_a_trifle()

    def _try_a_trifle(self) -> None:
        """The rest of a day may be hard enough already. Any trifle would then keep the goal, so aim for its ceiling."""
        for weakest in fit_to_fight(self.slot, self.pool, self.ranked[:1]):
            # A plan only makes it easier, so none is needed where the usual play is too easy.
            for planning in (Planning.NONE, Planning.OWN):
                trifle: Runner[None] = Runner(self.slot.filled((Foes(weakest, 1),)), planning=planning)
                run(self.work, Race.choosing(self.work, [TRIFLE_RUNS]).run([trifle]), DOING)
                if (side := self.aim.side(result_of(trifle))) == TOO_EASY:
                    return
            if side == TOO_HARD:
                self.ranked = self.ranked[:IN_A_THEME]
            else:
                self.aim.floors = []

    def _counts(
        self,
        firsts: HowMany,
        against: Callable[[Creature, int], Scenario],
        margin: Callable[[Figures], float],
        near: float,
        planning: Planning | Scenario,
    ) -> HowMany:
        """How many of each it takes, looking first at `firsts`."""
        race = Race.choosing(self.work, [RUNS])
        packs = {one: Pack(race, partial(against, one), planning, MOST_FOES) for one in firsts}
        searches = (pack.count_for(margin, firsts[one], near) for one, pack in packs.items())
        return dict(zip(packs, run(self.work, together(searches), DOING), strict=True))

    def _in_place(self, firsts: HowMany, near: float, planning: Planning | Scenario = Planning.NONE) -> HowMany:
        def against(creature: Creature, count: int) -> Scenario:
            return self.slot.filled((Foes(creature, count),))

        return self._counts(firsts, against, self.aim.margin, near, planning)

    def _roughly(self, creatures: Sequence[Creature]) -> HowMany:
        firsts = dict.fromkeys(creatures, USUAL_COUNT)
        if not self.is_a_day:
            return self._in_place(firsts, NEAR_ENOUGH / 2)
        arena, margin = Arena(self.slot.scenario), partial(short_of, LABELS.index("deadly"))
        return self._counts(firsts, lambda one, count: arena.against({one: count}), margin, NEAR_ENOUGH, Planning.NONE)

    def _scale_of(self, rough: HowMany) -> float:
        """How many times fewer it takes than those rough counts. This also finds the leader."""
        middling = sorted(rough, key=lambda one: abs(math.log(rough[one] / MIDDLING)))[:YARDSTICKS]
        counts: HowMany = {one: rough[one] for one in middling}
        if self.is_a_day:
            counts = self._in_place(counts, NEAR_ENOUGH / 4)
        foes = Foes(middling[0], min(max(1, round(counts[middling[0]])), MOST_FOES))
        with suppress(InputError):  # the party is so large that there is no room for these
            (self.leader,) = planned(self.work, [self.slot.filled((foes,))])
        if self.leader and self.leader.plan.changes:
            counts = self._in_place(counts, NEAR_ENOUGH / 4, self.leader)
        return geometric_mean(rough[one] / counts[one] for one in middling)

    def _rate(self, creatures: Sequence[Creature]) -> None:
        new = fit_to_fight(self.slot, self.pool, (one for one in creatures if one not in self.worths))
        counts = self._roughly(new)
        if counts and not self.scale:
            self.scale = self._scale_of(counts)
        self.worths |= {creature: self.scale / count for creature, count in counts.items()}

    def ratings(self, chance: Random) -> Iterator[Worths]:
        """The worths of a shortlist, and then of more creatures. The second are rated only if they are asked for."""
        ranked = self.ranked
        if len(ranked) > MOST_RATED:
            self._rate(_spread(ranked, SPREAD))
            ranked = _in_reach(ranked, self.worths)
        for most in (SHORTLIST, MOST_RATED):
            self._rate(_shortlist(ranked, self.pool.star, most, chance))
            yield self.worths
