"""Moves: the single steps from one plan to the next."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from yarps_sim.games.api.choices import Line
from yarps_sim.scenarios.plans.choices import Choices, Doorway, Focus, Focusing, Seat
from yarps_sim.scenarios.plans.plan import Settings
from yarps_sim.scenarios.plans.playbook import going_apart
from yarps_sim.scenarios.targets import SENSIBLE

MOST_ALONE = 4  # enemies for whom one group may go on its own
# How soon a move is tried. Those that refine a plan wait for a first pass to find one, unless there are few in all.
OF_THE_STORY, PLAIN, REFINING = range(3)


class Move(NamedTuple):
    """One value for some seats: a whole side's kill order, or one hero's choice for a whole day."""

    seats: tuple[Seat, ...]
    value: Any


Moves = tuple[Move, ...]  # a later one counts over an earlier


class OpenMove(NamedTuple):
    urgency: int
    turn: int  # among the offers for its seats, so that under a limit every choice gets some
    move: Move


def settings_of(moves: Iterable[Move]) -> Settings:
    return {seat: move.value for move in moves for seat in move.seats}


def with_move(moves: Moves, move: Move, choices: Choices) -> Moves:
    """Without those that it wholly replaces, and without itself if it only goes back to what the file says."""
    kept = tuple(other for other in moves if not set(other.seats) <= set(move.seats))
    before = settings_of(kept)
    changes_nothing = all(before.get(seat, choices[seat].value) == move.value for seat in move.seats)
    return kept if changes_nothing else (*kept, move)


def is_possible(moves: Moves) -> bool:
    """Nobody who is named to hold a doorway can stand in the back line."""
    settings = settings_of(moves)
    holders = ((seat, name) for seat, names in settings.items() if seat.key == Doorway.key for name in names)
    return not any(settings.get(Seat(seat.encounter, name, Line.key)) == "back" for seat, name in holders)


def _offers(urgency: int, seats: Sequence[Seat], values: Iterable[Any]) -> Iterator[OpenMove]:
    return (OpenMove(urgency, turn, Move(tuple(seats), value)) for turn, value in enumerate(dict.fromkeys(values)))


def _of_kill_orders(choices: Choices, moves: Moves, most_named: int, tactics: Sequence[str]) -> Iterator[OpenMove]:
    """`choices` are those of one encounter."""
    focusing = {seat: choice for seat, choice in choices.items() if isinstance(choice, Focusing)}
    if not focusing:
        return
    seats, settings = tuple(focusing), settings_of(moves)
    first = focusing[seats[0]]
    of_all = next((move.value for move in moves if move.seats == seats), first.value)
    has_choice = len(first.candidates) > 1
    orders = list(first.alternatives(of_all)) if has_choice else [Focus(SENSIBLE)]
    yield from _offers(OF_THE_STORY, seats, orders[: first.named_in_the_story])
    yield from _offers(PLAIN, seats, [*orders[first.named_in_the_story :], *map(Focus, tactics)])
    yield from _offers(REFINING, seats, first.next_after(of_all, most_named))
    for seat in going_apart(choices) if has_choice and len(seats) > 1 else ():
        choice = focusing[seat]
        if settings.get(seat, choice.value).tactic == SENSIBLE:
            yield from _offers(REFINING, [seat], (Focus(SENSIBLE, (one,)) for one in choice.candidates[:MOST_ALONE]))


def offers(choices: Choices, moves: Moves, most_named: int, tactics: Sequence[str]) -> Iterator[OpenMove]:
    """Every move from a plan. A kill order names at most so many in turn, and `tactics` are tried in its place."""
    for _, of_encounter in groupby(choices.items(), lambda pair: pair[0].encounter):
        yield from _of_kill_orders(dict(of_encounter), moves, most_named, tactics)
    settings = settings_of(moves)
    all_day: dict[object, list[Seat]] = {}
    for seat, choice in choices.items():
        if not isinstance(choice, Focusing):
            all_day.setdefault(seat if isinstance(choice, Doorway) else (seat.who, choice), []).append(seat)
    for seats in all_day.values():
        choice = choices[seats[0]]
        of_all = next((move.value for move in moves if move.seats == tuple(seats)), choice.value)
        yield from _offers(PLAIN, seats, choice.alternatives(of_all))
        for seat in seats if len(seats) > 1 else ():
            yield from _offers(REFINING, [seat], [*choice.alternatives(settings.get(seat, choice.value)), choice.value])
