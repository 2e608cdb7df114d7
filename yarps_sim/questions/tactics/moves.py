"""The decisions that are open to a side, the moves that change them, and plans made of such moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Any, NamedTuple

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, find, fold, nearest
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.api.choices import Choice, Surroundings
from yarps_sim.questions.shared.play_changes import MOST_FIRST, can_be_named, changed_if_valid, doing, going_first_for
from yarps_sim.questions.shared.target_words import WHO, called, commonest, in_words
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts, join_path, split_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import RANDOM, SENSIBLE
from yarps_sim.stats.phrases import listed

TARGET, EVERYONE = "target", ""
ALL_ORDERS = 4  # with no more groups of enemies than this, every kill order is tried


class Decision(NamedTuple):
    encounter: int  # its index
    who: str  # a group's name, or EVERYONE
    key: str

    def overrides(self, other: "Decision") -> bool:
        """A new kill order for the whole side takes the place of each member's."""
        return (self.encounter, self.key) == (other.encounter, other.key) and self.who in (other.who, EVERYONE)


@dataclass(frozen=True, eq=False)
class Move:
    decision: Decision
    changes: Table  # paths with their values
    option: str = ""  # what it makes use of, or stops using

    @property
    def identity(self) -> str:
        return repr(self.changes)


class Seat(NamedTuple):
    """One key of one group that the side may change."""

    decision: Decision
    path: Parts  # of the group
    group: GroupEntry
    choice: Choice | None  # None for its target

    @property
    def where(self) -> str:
        return join_path((*self.path, self.decision.key))

    @property
    def value(self) -> Any:
        assert self.choice
        return self.choice.value(self.group.entry, self.group.sheet)


@dataclass(frozen=True)
class Plan:
    moves: tuple[Move, ...]  # a later one counts over an earlier
    scenario: Scenario  # with the moves made

    def then(self, move: Move) -> "Plan | None":
        """The plan with one more move, or None if the game does not allow it."""
        changed = changed_if_valid(self.scenario, move.changes)
        kept = (other for other in self.moves if not move.decision.overrides(other.decision))
        return Plan((*kept, move), changed) if changed else None


def changes_of(moves: Sequence[Move]) -> Table:
    return {path: value for move in moves for path, value in move.changes.items()}


def _all_seats(scenario: Scenario, side: int) -> Iterator[Seat]:
    for index, encounter in enumerate(scenario.encounters):
        start = ("encounters", encounter.name) if scenario.is_series else ()
        for group in encounter.sides[side] if encounter.is_fight else ():
            if not group.sheet.count:
                continue
            path = (*start, SIDES[side], group.name)
            yield Seat(Decision(index, group.name, TARGET), path, group, None)
            for choice in scenario.game.choices:
                yield Seat(Decision(index, group.name, choice.key), path, group, choice)


def _holds(kept: Parts, seat: Seat) -> bool:
    """Whether a path that is kept leads to the seat. One that names no encounter holds in all of them."""
    path = (*seat.path, seat.decision.key)
    if fold(kept[0]) != "encounters":
        path = path[-3:] if find(kept[0], SIDES) else path[-2:]
    return len(kept) <= len(path) and all(
        part == "*" or fold(part) == fold(other) for part, other in zip(kept, path, strict=False)
    )


def _orders(names: list[str]) -> Iterator[list[str]]:
    """Kill orders near that one, without the last name, which follows anyway. The shortest come first."""
    yield from ([name] for name in names[:MOST_FIRST])
    if len(names) <= ALL_ORDERS:
        yield from map(list, permutations(names, len(names) - 1))
        return
    for name in names[1:MOST_FIRST]:
        yield [name, *(other for other in names if other != name)][:-1]
    for number, (first, second) in enumerate(pairwise(names[:MOST_FIRST])):
        yield [*names[:number], second, first, *names[number + 2 :]][:-1]


class Side:
    """The side whose play is planned, with the choices that are held as the file has them."""

    def __init__(self, scenario: Scenario, side: int, keep: Sequence[object]) -> None:
        self.base, self.side = scenario, side
        self.kept = [split_path(path) for path in keep]
        seats = list(_all_seats(scenario, side))
        for path in self.kept:
            if not any(_holds(path, seat) for seat in seats):
                paths = dict.fromkeys(join_path((*seat.path[-2:], seat.decision.key)) for seat in seats)
                keys = listed(list(dict.fromkeys(seat.decision.key for seat in seats)), 12)
                guess = nearest(join_path(path), paths)
                hint = f"Did you mean {guess!r}?" if guess else f"Each of them has {keys}."
                raise InputError(f"{shown(join_path(path))} is no choice of the {SIDES[side]}.", hint=hint)

    def seats(self, scenario: Scenario) -> list[Seat]:
        return [seat for seat in _all_seats(scenario, self.side) if not any(_holds(path, seat) for path in self.kept)]

    def _kill_orders(self, scenario: Scenario, index: int, seats: list[Seat], each_member: bool) -> Iterator[Move]:
        encounter, targeting = scenario.encounters[index], scenario.targetings[index]
        seats = [seat for seat in seats if seat.group.name in targeting[self.side]]
        if not (seats and (usual := commonest(encounter, targeting, self.side))):
            return
        named = can_be_named(encounter, 1 - self.side)
        names = list(dict.fromkeys([*(name for name in usual[0].kill_order if name in named), *named]))
        targets = [[SENSIBLE], ["weakest"], [RANDOM]]
        if len(names) > 1:
            targets += ([*order, SENSIBLE] for order in _orders(names))
        for target in targets:
            yield Move(Decision(index, EVERYONE, TARGET), {seat.where: target for seat in seats})
        for seat in seats if each_member and len(seats) > 1 and len(names) > 1 else ():
            for name in names[:MOST_FIRST]:
                yield Move(seat.decision, going_first_for(name, [(seat.path, seat.group)]))

    def moves(self, scenario: Scenario, wards: Sequence[Sequence[str]], each_member: bool) -> Iterator[Move]:
        """The moves from a scenario. `wards` has, for each encounter, those who are worth guarding."""
        seats = self.seats(scenario)
        for index in range(len(scenario.encounters)):
            aiming = [seat for seat in seats if seat.decision.encounter == index and not seat.choice]
            yield from self._kill_orders(scenario, index, aiming, each_member)
        for seat in seats:
            if seat.choice:
                index = seat.decision.encounter
                enemies = sum(group.sheet.count for group in scenario.encounters[index].sides[1 - self.side])
                around = Surroundings([name for name in wards[index] if name != seat.group.name], enemies)
                for value in seat.choice.alternatives(seat.value, around):
                    yield Move(seat.decision, {seat.where: value}, seat.choice.option)

    def uses(self, scenario: Scenario) -> dict[str, Table]:
        """What the side makes use of, such as "the back line", each with the changes that do without it."""
        found: dict[str, Table] = {}
        for seat in self.seats(scenario):
            for name, value in seat.choice.uses(seat.group.name, seat.value).items() if seat.choice else ():
                found.setdefault(name, {})[seat.where] = value
        return found

    def _seat(self, move: Move) -> Seat:
        """The seat that a move of one group changes, as the file has it."""
        return next(seat for seat in self.seats(self.base) if seat.decision == move.decision)

    def favours(self, move: Move) -> list[str]:
        """The options that a move relies on."""
        if move.decision.key == TARGET:
            return []
        seat = self._seat(move)
        assert seat.choice
        return seat.choice.favours(seat.group.name, seat.value, move.changes[seat.where])

    def _aiming_in_words(self, move: Move) -> str:
        index, changed = move.decision.encounter, self.base.set(move.changes)
        encounter, targeting = changed.encounters[index], changed.targetings[index][self.side]
        groups = [seat.group for seat in self.seats(changed) if seat.where in move.changes]
        each = [targeting[group.name] for group in groups]
        phrase = in_words(each[0], encounter, self.side, MOST_FIRST)
        if any(picks.kill_order != each[0].kill_order for picks in each):
            names = [called(name, encounter, 1 - self.side) for name in each[0].named]
            phrase = f"go for {', then '.join([*names, 'whoever is the greatest menace to each'])}"
        if len(groups) == 1:
            return doing(groups[0], encounter, self.side, [phrase])
        if len(groups) < len(targeting):
            return f"{listed([group.name for group in groups], len(groups))} {phrase}"
        return f"The {WHO[self.side]} {phrase}"

    def in_words(self, move: Move) -> str:
        """What the move has the side do, beside what the file says."""
        index = move.decision.encounter
        if move.decision.key == TARGET:
            words = self._aiming_in_words(move)
        else:
            seat = self._seat(move)
            assert seat.choice
            phrases = seat.choice.phrases(seat.value, move.changes[seat.where])
            words = doing(seat.group, self.base.encounters[index], self.side, phrases)
        return f"{self.base.encounters[index].name}: {words}" if self.base.is_series else words
