"""Which creatures to rate, and the share of the goal that one of each makes up. This only guides the search."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random
from statistics import geometric_mean

from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.creatures.arena import Arena
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.questions.shared.creatures.margins import short_of
from yarps_sim.questions.shared.creatures.packs import Pack
from yarps_sim.questions.shared.goals import Goals
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.suggest.bounds import RIGHT, TOO_HARD, Bounds
from yarps_sim.questions.suggest.creatures import Candidates, fit_to_fight
from yarps_sim.questions.suggest.kinds import MOST_FOES, Worths, is_archer, is_caster
from yarps_sim.questions.suggest.slot import Foes, Slot
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, Search, together
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.scenario import Scenario

RUNS = 300
NEAR_ENOUGH = 3.5  # a margin from which to guess the rest of the way
YARDSTICKS, MIDDLING = 2, 5  # so many creatures give a day's scale: those of which about so many are deadly
DOING = "Rating creatures"
SHORTLIST, IN_A_THEME, STRONGEST = 14, 4, 5  # creatures rated at first; of each tag; and further ones, to stand alone
MOST_RATED, SPREAD = 48, 16  # of a larger pool, a spread is rated first, and never the whole


class _Rater:
    """A day is slow to play, so its creatures are rated in a fight of their own, and a few of them give the scale."""

    def __init__(self, work: Work, slot: Slot, aim: Bounds) -> None:
        self.work, self.slot, self.aim = work, slot, aim
        self.worths: dict[Creature, float] = {}
        self.scale = 0.0

    def _pack(self, against: Callable[[int], Scenario]) -> Pack:
        return Pack(Race.choosing(self.work, [RUNS]), against, MOST_FOES)

    def _in_place(self, creature: Creature, near: float) -> Search[float]:
        pack = self._pack(lambda count: self.slot.filled((Foes(creature, count),)))
        return pack.count_for(self.aim.margin, near=near)

    def _apart(self, creature: Creature, arena: Arena) -> Search[float]:
        pack = self._pack(lambda count: arena.against({creature: count}))
        return pack.count_for(partial(short_of, LABELS.index("deadly")), near=NEAR_ENOUGH)

    def _worths(self, creatures: Sequence[Creature], count_of: Callable[[Creature], Search[float]]) -> Worths:
        counts = run(self.work, together(map(count_of, creatures)), DOING)
        return {creature: 1 / count for creature, count in zip(creatures, counts, strict=True)}

    def rate(self, new: Sequence[Creature]) -> None:
        if len(self.slot.scenario.encounters) == 1 or len(new) <= YARDSTICKS:
            self.worths |= self._worths(new, partial(self._in_place, near=NEAR_ENOUGH / 2))
            return
        apart = self._worths(new, partial(self._apart, arena=Arena(self.slot.scenario)))
        if not self.scale:
            middling = sorted(new, key=lambda one: abs(math.log(apart[one] * MIDDLING)))[:YARDSTICKS]
            in_the_day = self._worths(middling, partial(self._in_place, near=NEAR_ENOUGH / 8))
            self.scale = geometric_mean(in_the_day[one] / apart[one] for one in middling)
        self.worths |= {creature: worth * self.scale for creature, worth in apart.items()}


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


def aim_at(work: Work, slot: Slot, pool: Candidates, goals: Goals) -> Bounds:
    """The rest of a day may be hard enough as it is. Any trifle would then keep the goal, so aim for its ceiling."""
    aim = Bounds(goals)
    if len(slot.scenario.encounters) > 1 and aim.ceilings:
        weakest = fit_to_fight(slot, pool, _by_looks(pool.creatures, slot.scenario.game.life)[:1])
        trifles: list[Runner[None]] = [Runner(slot.filled((Foes(one, 1),))) for one in weakest]
        run(work, Race.choosing(work, [6 * RUNS]).run(trifles), DOING)
        sides = [aim.side(result_of(trifle)) for trifle in trifles]
        aim.seems_out_of_reach = TOO_HARD in sides
        if RIGHT in sides:
            aim.floors = []
    return aim


def ratings(work: Work, slot: Slot, pool: Candidates, aim: Bounds, chance: Random) -> Iterator[Worths]:
    """The worths of a shortlist, and then of more creatures. Rating is slow, so the second are rated only if asked."""
    rater, ranked = _Rater(work, slot, aim), _by_looks(pool.creatures, slot.scenario.game.life)
    if len(ranked) > MOST_RATED:
        rater.rate(fit_to_fight(slot, pool, _spread(ranked, SPREAD)))
        ranked = _in_reach(ranked, rater.worths)
    if aim.seems_out_of_reach:
        ranked = ranked[:IN_A_THEME]
    for most in (SHORTLIST, MOST_RATED):
        new = [one for one in _shortlist(ranked, pool.star, most, chance) if one not in rater.worths]
        rater.rate(fit_to_fight(slot, pool, new))
        yield rater.worths
