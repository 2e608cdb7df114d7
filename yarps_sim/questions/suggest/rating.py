"""How many of each creature it takes to reach a goal. This only guides the search, which plays what it suggests."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import geometric_mean

from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.goals import Goals, asks_for_harder
from yarps_sim.questions.shared.trials import Trial, play_to
from yarps_sim.questions.suggest.creatures import Candidates, fit_to_fight
from yarps_sim.questions.suggest.kinds import MOST_FOES, Worths, is_archer, is_caster
from yarps_sim.questions.suggest.slot import Creature, Foes, Slot
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import plain_fight
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.stats.conditions import Condition

COUNTS = (1, 2, 3, 4, 6, 8, MOST_FOES)  # three halvings find a place among these
RUNS = 200
HARD = Goals([Condition("danger", ">=", LABELS.index("hard"))], None, "")
YARDSTICKS, MIDDLING = 3, 5  # so many creatures give a day's scale: those of which about so many make a hard fight
DOING = "Rating creatures"
SHORTLIST, IN_A_THEME, STRONGEST = 14, 4, 5  # creatures rated at first; of each tag; and further ones, to stand alone
MOST_RATED, SPREAD = 48, 16  # of a larger pool, a spread is rated first, and never the whole
TOO_EASY, RIGHT, TOO_HARD = -1, 0, 1


def _holds(limit: Condition, result: Figures) -> bool:
    value = LABELS.index(result.danger) if limit.measure == "danger" else result.measure(limit.measure).value
    return limit.holds(value)


class Bounds:
    """A goal as floors, which a fight breaks by being too easy, and ceilings, which it breaks by being too hard."""

    def __init__(self, goals: Goals) -> None:
        self.goals = goals
        self.seems_out_of_reach = False
        ends = (0, len(LABELS) - 1)
        limits = [limit for limit in goals.limits if limit.measure != "danger" or not all(map(limit.holds, ends))]
        self.floors = [limit for limit in limits if asks_for_harder(limit)]
        self.ceilings = [limit for limit in limits if not asks_for_harder(limit)]

    def side(self, result: Figures) -> int:
        """Where a fight seems to lie, with no regard to sampling error."""
        if not all(_holds(limit, result) for limit in self.ceilings):
            return TOO_HARD
        return RIGHT if all(_holds(limit, result) for limit in self.floors) else TOO_EASY

    @property
    def open_side(self) -> int:
        """The side on which the goal has no limit, if any. One rat keeps defeat<=5%, but a GM wants its edge."""
        return TOO_EASY if not self.floors else RIGHT if self.ceilings else TOO_HARD


@dataclass
class _Bracket:
    """The counts between which one creature reaches the goal."""

    creature: Creature
    low: float = 0.4
    high: float = 2 * MOST_FOES

    @property
    def open(self) -> list[int]:
        return [count for count in COUNTS if self.low < count < self.high]


Play = Callable[[Sequence[Foes]], Sequence[Figures]]


def _in_place(work: Work, slot: Slot, each: Sequence[Foes], runs: int = RUNS) -> Sequence[Figures]:
    """Play the whole scenario with each of these in the slot."""
    trials = [Trial(None, slot.filled((foes,)), other_dice(work.seed)) for foes in each]
    play_to(work, [(trial, runs) for trial in trials], DOING)
    return [trial.result for trial in trials]


def _apart(work: Work, slot: Slot, each: Sequence[Foes]) -> Sequence[Figures]:
    """Play each of these against a fresh party, without the rest of the day."""
    rules, samples = slot.scenario.ruleset, []
    for foes in each:
        group = GroupEntry(foes.creature.name, foes.entry, rules.sheet(foes.entry))
        fight = plain_fight(slot.scenario.party, [group], rules)
        samples.append(Sample((compile_encounter(fight, False),), other_dice(work.seed), wanted=RUNS))
    sample_all(work, [[one] for one in samples], RUNS, solve_within=0, doing=DOING)
    return [Figures(one.tallies[0], one.runs, rules.rules.danger) for one in samples]


def _worths(creatures: Iterable[Creature], play: Play, aim: Bounds) -> dict[Creature, float]:
    brackets = list(map(_Bracket, creatures))
    while undecided := [bracket for bracket in brackets if bracket.open]:
        each = [Foes(bracket.creature, bracket.open[len(bracket.open) // 2]) for bracket in undecided]
        for bracket, foes, result in zip(undecided, each, play(each), strict=True):
            side = aim.side(result) or aim.open_side
            if side != TOO_HARD:
                bracket.low = foes.count
            if side != TOO_EASY:
                bracket.high = foes.count
    return {one.creature: 1 / math.sqrt(one.low * one.high) for one in brackets}


class _Rater:
    """A day is slow to play, so its creatures are rated in a fight of their own, and a few of them give the scale."""

    def __init__(self, work: Work, slot: Slot, aim: Bounds) -> None:
        self.work, self.slot, self.aim = work, slot, aim
        self.worths: dict[Creature, float] = {}
        self.scale = 0.0

    def rate(self, new: Sequence[Creature]) -> None:
        in_place = partial(_in_place, self.work, self.slot)
        if len(self.slot.scenario.encounters) == 1 or len(new) <= YARDSTICKS:
            self.worths |= _worths(new, in_place, self.aim)
            return
        apart = _worths(new, partial(_apart, self.work, self.slot), Bounds(HARD))
        if not self.scale:
            middling = sorted(new, key=lambda one: abs(math.log(apart[one] * MIDDLING)))[:YARDSTICKS]
            in_the_day = _worths(middling, in_place, self.aim)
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
        sides = list(map(aim.side, _in_place(work, slot, [Foes(one, 1) for one in weakest], 10 * RUNS)))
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
