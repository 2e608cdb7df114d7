"""The rules of any fight, and how a game declares a rule with its basis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.names import Table
from yarps_sim.games.model import Amount, Model, Modifier, known_keys, listed, one_of, switchable, whole
from yarps_sim.stats.conditions import Condition, read_condition

BASES = {
    "text": "the game's text says so",
    "designer": "the Eldritch errata of 7 May 2008, or its designer's answers on the publisher's forum",
    "2e": "borrowed from Eldritch's second edition",
    "ours": "the workbench's own ruling",
}
DANGER = {
    "overwhelming": ["defeat>=50%"],
    "deadly": ["defeat>=10%", "any_death>=25%"],
    "stalemate": ["unresolved>=10%"],
    "hard": ["defeat>=2%", "any_death>=5%", "any_down>=50%"],
    "moderate": ["any_down>=10%"],
}
LABELS = ("easy", *reversed(DANGER))  # mildest first
TIES = ("spread", "sides", "party", "foes")
TIE_BREAKS = ("strength", "listed")


@dataclass(frozen=True)
class About:
    basis: str | Mapping[str, str]  # a table may have one for each entry
    text: str
    readings: tuple[Any, ...] = ()  # of a ruling, the default first; of a table, other values of some entries
    house_rule: bool = False


def rule(default: Any, basis: str | Mapping[str, str], text: str, readings: Sequence[Table] = ()) -> Any:
    """Each of a table's `readings` is laid over it, and so leaves the rest as the user has it."""
    return _declared(default, About(basis, text, tuple(readings)))


def ruling(readings: tuple[Any, ...], text: str) -> Any:
    return _declared(readings[0], About("ours", text, readings))


def ready_made(text: str) -> Any:
    return _declared(None, About("ours", text, house_rule=True))


def _declared(default: Any, about: About) -> Any:
    field = Field(default)
    field.metadata.append(about)
    return field


ANY_FIGHT = (  # what is code, not data: name, basis, text
    ("targets", "ours", "Each attack picks afresh: at random, the first, the weakest or the strongest"),
    ("surprise", "ours", "A surprised side takes no turns in round 1"),
    ("retreat", "ours", "A side leaves, and loses, at the end of a round in which its share is down"),
    ("a series", "ours", "It stops at the first fight not won. Deaths and wounds carry over, less any rest"),
)


class Outnumbering(Model):
    per_extra: Modifier = 1
    max: Amount = 2


Conditions = Annotated[list[Annotated[Condition, PlainValidator(read_condition)]], listed(lambda text: text.split(","))]


class Rules(Model):
    max_rounds: Annotated[int, whole(1, limits.ROUNDS)] = rule(100, "ours", "After this a fight is unresolved")
    initiative_ties: Annotated[str, one_of("reading", TIES)] = ruling(
        TIES,
        "Those tied in the turn order: spread evenly, or side by side, with a coin for who leads; "
        "or always the party, or the foes, first",
    )
    tie_break: Annotated[str, one_of("reading", TIE_BREAKS)] = ruling(
        TIE_BREAKS,
        "Allies tied in the turn order, or as targets: the stronger first, and then the frailer; or as they are listed",
    )
    danger: Annotated[dict[str, Conditions], BeforeValidator(lambda value: known_keys(value, DANGER))] = rule(
        DANGER, "ours", "The first label with any condition met; otherwise easy"
    )
    outnumbering: Annotated[Outnumbering | None, switchable({})] = ready_made(
        "Attacks gain per_extra (1) for each one by which the side is the larger, up to max (2)"
    )

    @classmethod
    def catalogue(cls) -> Iterator[tuple[str, Any, About]]:
        """Each rule's name, default as users write it, and description."""
        for name, field in cls.model_fields.items():
            yield name, field.default, next(item for item in field.metadata if isinstance(item, About))

    def ready_made_settings(self) -> Iterator[tuple[str, Table]]:
        """The ready-made house rules that are on, as their functions' keywords."""
        for name, _, about in self.catalogue():
            if about.house_rule and (value := getattr(self, name)):
                yield name, dict(value) if isinstance(value, Model) else {"setting": value}
