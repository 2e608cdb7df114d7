"""The keys of an encounter, each declared once. Files, paths, series, the page and answers all learn them here."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.plan import SIDES
from yarps_sim.games.api.entry import Notes
from yarps_sim.games.api.validation import Model, Share, one_of, switchable, validate, whole
from yarps_sim.games.forms.controls import Control


@dataclass(frozen=True)
class EncounterKey:
    """What a field of `Circumstances` declares besides its type and default.

    Attributes:
        controls: Its fields on the page, with keys that start below its name. A menu's first choice is its default.
        sentences: What an answer says of it, given its value and each side's head count. Not called for 0 or None.
        inherited: Whether the file's value is the default of each encounter in a series.
        for_hazards: Whether it is also shown for a hazard.
    """

    controls: Sequence[Control]
    sentences: Callable[[Any, Sequence[int]], Iterable[str]] = lambda value, head_counts: ()
    inherited: bool = True
    for_hazards: bool = False


class Retreat(Model):
    party: Annotated[Share | None, switchable(0.5)] = None
    foes: Annotated[Share | None, switchable(0.5)] = None

    def limit(self, side: int, head_count: int) -> int:
        """How many of the side must be down for it to leave; 0 for never."""
        share = getattr(self, SIDES[side])
        return max(1, math.ceil(share * head_count - 1e-9)) if share else 0

    def sentences(self, head_counts: Sequence[int]) -> Iterator[str]:
        for side, count in enumerate(head_counts):
            if limit := self.limit(side, count):
                yield f"Retreat of the {SIDES[side]}: with {limit} of {count} down."


_SIDES = [("none", "Nobody"), ("party", "The party"), ("foes", "The foes")]
_SHARES = [(False, "Never"), (0.25, "With a quarter down"), (0.5, "With half down"), (0.75, "With three quarters down")]


class Circumstances(Model):
    """The settings of a single fight or of one encounter, in the order in which the page and answers give them."""

    distance: Annotated[
        int,
        whole(0, limits.ROUNDS),
        EncounterKey(
            [Control((), "Rounds before melee", blank="0")],
            lambda rounds, _: [f"They start apart: no melee before round {rounds + 1}."],
        ),
    ] = 0
    surprised: Annotated[
        Annotated[str, one_of("side", (*SIDES, "none"))] | None,
        switchable(True),
        EncounterKey(
            [Control((), "Surprised", "choice", _SIDES)],
            lambda side, _: [f"Surprised, and idle in round 1: the {side}."] if side in SIDES else [],
        ),
    ] = None
    retreat: Annotated[
        Retreat,
        EncounterKey(
            [
                Control(("foes",), "The foes retreat", "choice", _SHARES),
                Control(("party",), "The party retreats", "choice", _SHARES),
            ],
            Retreat.sentences,
        ),
    ] = {}  # type: ignore[assignment]  # noqa: RUF012
    notes: Annotated[Notes, EncounterKey([Control((), "Notes", "notes")], inherited=False, for_hazards=True)] = ""


DECLARED = {
    name: next(item for item in field.metadata if isinstance(item, EncounterKey))
    for name, field in Circumstances.model_fields.items()
}
FIGHT_KEYS = ("foes", *DECLARED)  # a single fight gives these at the top of its file
ENCOUNTER_KEYS = (*FIGHT_KEYS, "hazard", "rest")  # those that are not declared above are read by `read_series`

# Built without validation, because preparing the validator would slow the start of every command.
_DEFAULTS = Circumstances.model_construct(retreat=Retreat.model_construct())


def read_circumstances(table: Table) -> Circumstances:
    given = {key: table[key] for key in DECLARED if key in table}
    circumstances = validate(Circumstances, given) if given else _DEFAULTS
    for side in SIDES:
        if getattr(circumstances.retreat, side) == 0:
            raise InputError("the share must be above 0. Use false for a side that never leaves.", "retreat", side)
    return circumstances
