"""The rules of any fight, and how a game declares a rule with its basis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, PrivateAttr

from yarps_sim.base import limits
from yarps_sim.base.names import Table
from yarps_sim.combat.conduct import DRAW, SHOOT
from yarps_sim.games.api.validation import Model, Switch, known_keys, listed, one_of, whole
from yarps_sim.games.traits.library import Library
from yarps_sim.stats.conditions import Condition, read_condition

BASES = {
    "text": "the game's text says so",
    "designer": "the Eldritch errata of 7 May 2008, or its designer's answers on the publisher's forum",
    "2e": "borrowed from Eldritch's second edition",
    "ours": "the workbench's own ruling",
}
DANGER = {
    "overwhelming": ["defeat>=50%"],
    "deadly": ["wipe>=10%", "any_death>=25%"],
    "stalemate": ["unresolved>=10%"],
    "hard": ["defeat>=2%", "any_death>=5%", "any_down>=50%"],
    "moderate": ["any_down>=10%"],
}
LABELS = ("easy", *reversed(DANGER))  # mildest first
TIES = ("sides", "party", "foes", "rolled")
TARGETS = ("sensible", "random")


@dataclass(frozen=True)
class About:
    basis: str | Mapping[str, str]  # a table may have one for each entry
    text: str
    readings: tuple[Any, ...] = ()  # of a ruling, the default first; of a table, other values of some entries
    house_rule: bool = False
    gives_way: bool = False  # to a scenario's own trait of its name


def rule(default: Any, basis: str | Mapping[str, str], text: str, readings: Sequence[Table] = ()) -> Any:
    """Declare a number or table. Each of `readings` holds other values for some of a table's entries."""
    return _declared(default, About(basis, text, tuple(readings)))


def ruling(readings: tuple[Any, ...], text: str, basis: str = "ours") -> Any:
    return _declared(readings[0], About(basis, text, readings))


def choice(readings: tuple[str, ...], text: str) -> Any:
    """Declare a ruling whose value must be one of the named readings."""
    field = ruling(readings, text)
    field.metadata.append(one_of("reading", readings))
    return field


def ready_made(text: str) -> Any:
    return _declared(None, About("ours", text, house_rule=True, gives_way=True))


def added_later(field: Any) -> Any:
    """Mark a rule whose name a scenario of an earlier release may have given to a trait, which then keeps it."""
    field.metadata = [replace(one, gives_way=True) if isinstance(one, About) else one for one in field.metadata]
    return field


def _declared(default: Any, about: About) -> Any:
    field = Field(default)
    field.metadata.append(about)
    return field


ANY_FIGHT = (  # rules that cannot be changed: name, basis, text
    (
        "targets",
        "ours",
        "Each attack picks afresh: by name, or by a tactic such as sensible, random or weakest",
    ),
    ("surprise", "ours", "A surprised side takes no turns in round 1"),
    ("retreat", "ours", "A side leaves, and loses, at the end of a round in which its share of those arrived is down"),
    (
        "the back line",
        "ours",
        "They attack in melee only if the front line is empty, or just after being attacked in melee",
    ),
    ("distance", "ours", "For that many rounds nobody attacks in melee. A missile_attack is used instead"),
    ("flying", "ours", "Melee reaches only a flier who has attacked in melee in this round or the last"),
    (
        "arriving",
        "ours",
        "Latecomers join as their round starts. A side is not beaten while someone is still to arrive",
    ),
    ("bow or blade", "ours", "One whose missile attack is stronger than their melee attack shoots, from either line"),
    ("objectives", "ours", "wins and loses are tested as a round ends, after anyone flees, and when a side is beaten"),
    ("a doorway", "ours", "Only so many of each side fight in melee: those in front who last longest, or are named"),
    ("fleeing", "ours", "A combatant leaves at the end of a round in which the condition holds, and is not down"),
    ("rolled numbers", "ours", "A count is rolled for each fight, and dice of life for each member"),
    ("several attacks", "ours", "All usable attacks are made, in their order, unless one is made instead of the rest"),
    ("an area", "ours", "It is rolled once for all whom it catches, who are picked by the attacker's tactic"),
    ("going down", "ours", "One who falls counts as having gone down, even if healed afterwards"),
    ("hazards", "ours", "The game's own check, whose failure costs life past any defence"),
    ("a series", "ours", "It stops at the first fight not won, unless that has goes_on. Deaths and wounds carry over"),
    ("gains", "ours", "What a hero has lost stays lost, and a gain never lifts, fells or kills"),
)


Conditions = Annotated[list[Annotated[Condition, PlainValidator(read_condition)]], listed(lambda text: text.split(","))]


class Rules(Model):
    max_rounds: Annotated[int, whole(1, limits.ROUNDS)] = rule(100, "ours", "After this a fight is unresolved")
    initiative_ties: Annotated[str, one_of("reading", (*TIES, "spread"))] = ruling(
        TIES,
        "Those tied in the turn order: a coin says which whole side goes first; always the party, or the foes, first; "
        "or everyone rolls separately. With spread, which no reading tries, the sides are interleaved",
        "2e",
    )
    party_target: str = choice(TARGETS, "Whom a hero with no target attacks: the most menacing foe in reach, or anyone")
    party_plans: Switch = added_later(
        rule(True, "ours", "The heroes try out whom to go for, what to cast and who holds a doorway")
    )
    foes_target: str = choice(TARGETS[::-1], "The same for a foe")
    tie_break: str = choice(
        ("strength", "listed"),
        "Allies tied in the turn order, or as targets: the stronger first, and then the frailer; or as they are listed",
    )
    engaged_archers: str = added_later(
        choice(
            (SHOOT, DRAW),
            "One whose missile attack is the stronger, just after being attacked in melee: "
            "shoots on, or fights in melee",
        )
    )
    danger: Annotated[dict[str, Conditions], BeforeValidator(lambda value: known_keys(value, DANGER))] = rule(
        DANGER, "ours", "The first label with any condition met; otherwise easy"
    )
    line_holds: Annotated[int, whole(0, limits.ATTACKS)] = ruling(
        (3, 2), "Melee attacks in a round that each one in the front line holds, before the back line can be reached"
    )
    _library: Library = PrivateAttr(default_factory=Library)

    @property
    def library(self) -> Library:
        """The traits that go with these rules."""
        return self._library

    def use(self, library: Library) -> None:
        self._library = library

    @classmethod
    def catalogue(cls) -> Iterator[tuple[str, Any, About]]:
        """Each rule's name, default as users write it, and description."""
        for name, field in cls.model_fields.items():
            yield name, field.default, next(item for item in field.metadata if isinstance(item, About))
