"""The keys of an encounter, each declared once. Files, paths, series, the page and answers all learn them here."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.combat.scripts.parsing import read_condition
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.games.api.entry import Notes, Removable, ScriptCondition
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.games.api.validation import Model, Share, Switch, Text, one_of, read_text, switchable, validate, whole
from yarps_sim.games.forms.controls import Control
from yarps_sim.games.traits.condition_words import condition_in_words, objective_in_words
from yarps_sim.stats.conditions import read_share

FINEST_CHANCE = 10_000  # a chance is taken to the nearest one in so many


class KeyContext(NamedTuple):
    circumstances: "Circumstances"
    head_counts: Sequence[int]  # by side


@dataclass(frozen=True)
class EncounterKey:
    """What a field of `Circumstances` declares besides its type and default.

    Attributes:
        controls: Its fields on the page, with keys relative to it. A menu's first choice is its default.
        sentences: What an answer says of it, given its value and its context. Not called for None, 0 or "".
        inherited: Whether the file's value is the default of each encounter in a series.
        for_hazards: Whether it also counts for a hazard.
        in_a_day: Whether only an encounter of a series can have it, and no single fight.
        is_test: Whether a check of an ability can stand in place of its chance.
        ends_on: For an objective, the side whose falls its menu offers.
    """

    controls: Sequence[Control]
    sentences: Callable[[Any, KeyContext], Iterable[str]] = lambda value, context: ()
    inherited: bool = True
    for_hazards: bool = False
    in_a_day: bool = False
    is_test: bool = False
    ends_on: str = ""


class Retreat(Model):
    party: Annotated[Share | None, switchable(0.5)] = None
    foes: Annotated[Share | None, switchable(0.5)] = None

    def limit(self, side: int, head_count: int) -> int:
        """How many of the side must be down for it to leave; 0 for never."""
        share = getattr(self, SIDES[side])
        return max(1, math.ceil(share * head_count - 1e-9)) if share else 0

    def sentences(self, context: KeyContext) -> Iterator[str]:
        for side, count in enumerate(context.head_counts):
            if limit := self.limit(side, count):
                yield f"Retreat of the {SIDES[side]}: with {limit} of {count} down."


class Objective(Model):
    """`wins` or `loses`."""

    when: ScriptCondition
    say: Text | None = None  # in place of the condition, in answers and on cards

    @property
    def words(self) -> str:
        """Words that can follow "when" or "because"."""
        return self.say.removesuffix(".") if self.say else objective_in_words(self.when.text)


def _read_objective(value: object) -> Objective:
    if isinstance(value, dict):
        return validate(Objective, value)
    return Objective.model_construct(when=read_condition(value), say=None)


def _read_names(value: object) -> tuple[str, ...]:
    names = as_list(value.split(";") if isinstance(value, str) else value) if value else []
    if len(names) > limits.COMBATANTS:
        raise InputError(f"a list is limited to {limits.COMBATANTS} names.")
    return tuple(map(read_text, names))


def _read_test(value: object) -> CheckEntry | Fraction:
    """A check, or the chance of passing."""
    if isinstance(value, dict):
        return validate(CheckEntry, value)
    try:
        return Fraction(read_share(value)).limit_denominator(FINEST_CHANCE)
    except InputError as error:
        error.syntax = 'Or give a check, as in { check = "Perception", against = "hard" }.'
        raise


def _if_passed(test: CheckEntry | Fraction, verb: str) -> str:
    """Such as "if Sil fails a check of Perception against hard"."""
    if isinstance(test, Fraction):
        return f"with a chance of {100 * float(test if verb == 'passes' else 1 - test):.4g}%"
    who = "the best of the party" if fold(test.who) == "best" else test.who
    return f"if {who} {verb} a check of {test.check} against {test.against}"


def _surprise(side: str, context: KeyContext) -> Iterator[str]:
    if side in SIDES:
        test = context.circumstances.surprise_check
        when = "" if test is None else ", " + _if_passed(test, "fails" if side == SIDES[PARTY] else "passes")
        if condition := context.circumstances.surprised_if:
            when += f", {'and ' if when else ''}only if {condition_in_words(condition.text)}"
        yield f"Surprised, and idle in round 1: the {side}{when}."


def _key_of_a_day(control: Control, sentence: Callable[[Any], str]) -> EncounterKey:
    return EncounterKey([control], lambda value, _: [sentence(value)], inherited=False, for_hazards=True, in_a_day=True)


def _test_controls(label: str) -> list[Control]:
    return [Control((), label, "text", blank="none", hint="The party's chance to pass, such as 40%", is_wide=True)]


CheckOrChance = Annotated[Annotated[CheckEntry | Fraction, PlainValidator(_read_test)] | None, Removable]
ObjectiveOrNone = Annotated[Annotated[Objective, PlainValidator(_read_objective)] | None, Removable]
_SIDES = [("none", "Nobody"), ("party", "The party"), ("foes", "The foes")]
_SHARES = [(False, "Never"), (0.25, "With a quarter down"), (0.5, "With half down"), (0.75, "With three quarters down")]


class Circumstances(Model):
    """The settings of a single fight or of one encounter, in the order in which the page and answers give them."""

    route: Annotated[
        Text | None,
        Removable,
        _key_of_a_day(Control((), "On the route", "text", blank="every route"), "It lies on the route {}.".format),
    ] = None
    only_if: Annotated[
        ScriptCondition | None,
        Removable,
        _key_of_a_day(
            Control((), "Played only if", "text", blank="always", is_wide=True),
            lambda condition: f"It is played only if {condition_in_words(condition.text)}.",
        ),
    ] = None
    goes_on: Annotated[
        Switch,
        _key_of_a_day(
            Control((), "The day goes on after a defeat", "switch"), lambda _: "The day goes on even if it is not won."
        ),
    ] = False
    wins: Annotated[
        ObjectiveOrNone,
        EncounterKey(
            [Control(("when",), "The party wins when", "choice", [(False, "The foes are beaten")], is_wide=True)],
            lambda objective, _: [f"The party wins when {objective.words}."],
            ends_on="foes",
        ),
    ] = None
    loses: Annotated[
        ObjectiveOrNone,
        EncounterKey(
            [Control(("when",), "The party loses when", "choice", [(False, "It is beaten")], is_wide=True)],
            lambda objective, _: [f"The party loses when {objective.words}."],
            for_hazards=True,
            ends_on="party",
        ),
    ] = None
    avoid_check: Annotated[
        CheckOrChance,
        EncounterKey(
            _test_controls("Check to avoid it"),
            lambda test, _: [f"It is avoided {_if_passed(test, 'passes')}."],
            is_test=True,
            for_hazards=True,
        ),
    ] = None
    frontage: Annotated[
        Annotated[int, whole(1, limits.FRONTAGE)] | None,
        Removable,
        EncounterKey(
            [Control((), "Doorway: how many fight abreast", blank="everyone", is_wide=True)],
            lambda width, _: [f"A doorway: only {width} of each side can fight in melee."],
        ),
    ] = None
    doorway: Annotated[
        tuple[str, ...],
        PlainValidator(_read_names),
        EncounterKey(
            [Control((0,), "Who holds the doorway", "choice", [(False, "Whoever lasts longest")], is_wide=True)]
        ),
    ] = ()
    distance: Annotated[
        int,
        whole(0, limits.ROUNDS),
        BeforeValidator(lambda value: 0 if value is False else value),
        EncounterKey(
            [Control((), "Rounds before melee", blank="0")],
            lambda rounds, _: [f"They start apart: no melee before round {rounds + 1}."],
        ),
    ] = 0
    surprised: Annotated[
        Annotated[str, one_of("side", (*SIDES, "none"))] | None,
        switchable(True),
        EncounterKey([Control((), "Surprised", "choice", _SIDES)], _surprise),
    ] = None
    surprised_if: Annotated[
        ScriptCondition | None,
        Removable,
        EncounterKey([Control((), "Surprised only if", "text", blank="always")], inherited=False, in_a_day=True),
    ] = None
    surprise_check: Annotated[CheckOrChance, EncounterKey(_test_controls("Check for surprise"), is_test=True)] = None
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
# A single fight gives these at the top of its file.
FIGHT_KEYS = ("foes", *(name for name, key in DECLARED.items() if not key.in_a_day))
ENCOUNTER_KEYS = ("foes", *DECLARED, "hazard", "rest", "gains", "party", "rules")  # `read_series` reads the undeclared

# Built without validation, because preparing the validator would slow the start of every command.
_DEFAULTS = Circumstances.model_construct(retreat=Retreat.model_construct())


def read_circumstances(table: Table) -> Circumstances:
    given = {key: table[key] for key in DECLARED if key in table}
    circumstances = validate(Circumstances, given) if given else _DEFAULTS
    for side in SIDES:
        if getattr(circumstances.retreat, side) == 0:
            raise InputError(
                "the share must be above 0.", "retreat", side, syntax="Use false for a side that never leaves."
            )
    for key, what in (("surprise_check", "a check"), ("surprised_if", "a condition")):
        if getattr(circumstances, key) is not None and circumstances.surprised is None:
            syntax = 'Add surprised = "party" or "foes".'
            raise InputError(f"{what} for surprise needs a side that may be surprised.", key, syntax=syntax)
    return circumstances
