"""The measures of a fight's course, from its tally."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from yarps_sim.base.names import Table, choose, fold
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Combat
from yarps_sim.engine.tally import Tally
from yarps_sim.questions.shared.course.tally import FRACTIONS, STEP, WHOLE, units
from yarps_sim.results.marks import Marked, detail
from yarps_sim.results.result import Rows
from yarps_sim.stats.estimates import Z95, Estimate, proportion
from yarps_sim.stats.ratios import ratio_of_totals

OF_THE_FIGHT = ("comeback", "settled")
OF_A_MEMBER = ("damage_share", "falls_first")
SURE = 0.95  # how often the winner must be foretold
NOT_OF_A_SERIES = "this measure is for one fight, not a series. `records` gives it for each encounter."


def is_of_the_course(measure: str) -> bool:
    return fold(measure.rpartition(".")[2]) in (OF_A_MEMBER if "." in measure else OF_THE_FIGHT)


def member_names(combat: Combat) -> dict[str, tuple[int, range]]:
    """The side and places for each name. A foe who shares a hero's name is called `foes.NAME`."""
    names: dict[str, tuple[int, range]] = {}
    for side in (PARTY, FOES):
        taken = set(map(fold, names))
        for name, places in units(combat, side):
            names[f"{SIDES[side]}.{name}" if fold(name) in taken else name] = side, places
    return names


def member_called(name: str, combat: Combat) -> str:
    """Find a name among `member_names`. It may start with its side, as in a path."""
    names = member_names(combat)
    side, dot, rest = name.partition(".")
    if dot and fold(side) in SIDES:
        on_that_side = {
            key.removeprefix("foes."): key for key, (its_side, _) in names.items() if SIDES[its_side] == fold(side)
        }
        return on_that_side[choose("combatant", rest.strip('"'), on_that_side)]
    return choose("combatant", name.strip('"'), names)


class Course:
    """The round-by-round measures of one encounter, from a tally that `course_of` made."""

    def __init__(self, combat: Combat, tally: Tally, z: float = Z95) -> None:
        self.combat, self.tally, self.z = combat, tally, z
        self.runs: int = tally["followed",]
        self.names = member_names(combat)

    def measure(self, name: str, z: float | None = None) -> Estimate:
        z = z or self.z
        who, _, what = name.rpartition(".")
        if not who:
            is_comeback = choose("measure", what, OF_THE_FIGHT) == "comeback"
            return proportion(self.tally["comeback",], self.runs, z) if is_comeback else self._settled(z)
        side, places = self.names[who if who in self.names else member_called(who, self.combat)]
        if choose("measure", what, OF_A_MEMBER) == "falls_first":
            return proportion(self.tally["first", side, places] / FRACTIONS, self.runs, z)
        dealt, squares, products = (self.tally["dealt", side, places, term] for term in ("sum", "squares", "products"))
        all_places = range(self.combat.shape.size(side))
        whole, whole_squares = (self.tally["dealt", side, all_places, term] for term in ("sum", "squares"))
        if whole and places == all_places:
            return Estimate.exact(1)
        return ratio_of_totals(dealt, whole, squares, products, whole_squares, z)

    @property
    def comeback(self) -> Estimate:
        return self.measure("comeback")

    @property
    def settled(self) -> Estimate:
        return self.measure("settled")

    @cached_property
    def _going_on(self) -> list[tuple[int, int]]:
        """After each round from 0: the fights that go on, and those of them whose winner the best guess gets wrong.

        The guess is that the party wins if its lead reaches some level. Each round has the level that does best.
        """
        counts = defaultdict[int, np.ndarray](lambda: np.zeros((2, 2 * WHOLE // STEP + 2), np.int64))
        for (number, step, has_won), count in self.tally.under("lead").items():
            counts[number][int(has_won), step + 1] = count
        for number in range(1, self.combat.moment.round):  # those that are behind stand as the fight does now
            counts[number] = counts[0]
        rounds = []
        for number in range(len(counts) + 1):
            others_below, wins_below = counts[number].cumsum(axis=1)
            wrong = wins_below + others_below[-1] - others_below
            rounds.append((int(counts[number].sum()), int(wrong.min())))
        return rounds

    def _foretold(self, z: float) -> list[Estimate]:
        return [proportion(self.runs - wrong, self.runs, z) for _, wrong in self._going_on]

    def _first_sure(self, chances: Sequence[float]) -> float:
        """The round at which the chance reaches `SURE`, by linear interpolation."""
        for number, chance in enumerate(chances):
            if chance >= SURE:
                return number - (chance - SURE) / (chance - chances[number - 1]) if number else 0.0
        return float(self.combat.max_rounds)

    def _settled(self, z: float) -> Estimate:
        foretold = self._foretold(z)
        return Estimate(
            self._first_sure([chance.value for chance in foretold]),
            self._first_sure([chance.high for chance in foretold]),  # the higher the chance, the earlier the round
            self._first_sure([chance.low for chance in foretold]),
        )

    def by_round(self) -> dict[str, list[Estimate]]:
        """Each curve's values from round 0, which is the start. A finished fight keeps its final state."""
        rounds, curves = range(len(self._going_on)), {}
        for side in (PARTY, FOES):
            totals = accumulate(self.tally["life", side, number] for number in rounds)
            curves[f"{SIDES[side]}_life"] = [proportion(total / WHOLE, self.runs, self.z) for total in totals]
        curves["over"] = [proportion(self.runs - going, self.runs, self.z) for going, _ in self._going_on]
        return {**curves, "foretold": self._foretold(self.z)}

    def member_rows(self) -> Rows:
        return [
            {"name": name, "side": SIDES[side], **{what: self.measure(f"{name}.{what}") for what in OF_A_MEMBER}}
            for name, (side, _) in self.names.items()
        ]

    def added_to(self, combatants: Rows) -> Rows:
        """Add the measures to combatants' rows, by `name` and `side`. Whole groups get new rows, at the end."""
        rows = {(row["side"], row["name"]): row for row in combatants}
        for measures in self.member_rows():
            key = measures["side"], measures["name"].removeprefix("foes.")
            rows[key] = measures | rows.get(key, {})
        return list(rows.values())

    def figures(self) -> Table:
        return {
            "comeback": self.comeback,
            "settled": Marked(self.settled, "amount"),
            "combatants": detail(self.member_rows()),
        }

    def measure_rows(self) -> Rows:
        names = [*OF_THE_FIGHT, *(f"{name}.{what}" for what in OF_A_MEMBER for name in self.names)]
        return [{"measure": name, **self.measure(name).to_dict()} for name in names]

    def round_rows(self) -> Rows:
        return [
            {"round": number, "measure": name, **figure.to_dict()}
            for name, figures in self.by_round().items()
            for number, figure in enumerate(figures)
        ]
