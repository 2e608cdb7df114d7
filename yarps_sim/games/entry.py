"""What a file can say of a combatant in any game, and the conduct that follows from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, printable
from yarps_sim.dice.expression import Dice
from yarps_sim.fighting.combat import AREA, MELEE, TACTICS, Attack, Conduct, Numbers
from yarps_sim.fighting.hooks import Hook
from yarps_sim.fighting.script import Script, read_condition
from yarps_sim.fighting.traits import Trait
from yarps_sim.games.library import Library, Tags, given_attacks, in_words
from yarps_sim.games.meeting import Meeting
from yarps_sim.games.model import (
    Model,
    Switch,
    Text,
    listed,
    one_of,
    read_fight_dice,
    read_text,
    read_whole,
    remembered,
    validate,
    whole,
)

Condition = Annotated[Script, PlainValidator(read_condition)]
Round = Annotated[int, whole(1, limits.ROUNDS)]
Targets = Annotated[int, whole(1, limits.COMBATANTS)]
# So that a scenario can take away what a roster's row gives.
Removable = BeforeValidator(lambda value: None if fold(str(value)) == "false" else value)


def read_whole_or_dice(value: object, low: int, high: int) -> int | Dice:
    """A number, or dice that are rolled for each fight."""
    if not (isinstance(value, str) and "d" in value.lower() and any(map(str.isdigit, value))):
        return read_whole(value, low, high)
    dice = read_fight_dice(value)
    if not 1 <= dice.bounds[1] <= high:
        raise InputError(f"{shown(value)} should be able to roll 1 or more, and no more than {high:,}.")
    return dice


def whole_or_dice(low: int, high: int) -> PlainValidator:
    return PlainValidator(lambda value: read_whole_or_dice(value, low, high))


def highest(amount: int | Dice) -> int:
    return amount if isinstance(amount, int) else amount.bounds[1]


def _read_target(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        value = value.split(";")
    items = value if isinstance(value, list | tuple) else [value]
    if not 0 < len(items) <= limits.COMBATANTS:
        raise InputError(f"give a tactic ({', '.join(TACTICS)}), a name, or a list of names.")
    target = tuple(find(text, TACTICS) or text for text in map(read_text, items))
    if early := [item for item in target[:-1] if item in TACTICS]:
        raise InputError(f"{early[0]} always finds someone, so it must come last.")
    return target


def _read_notes(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"{shown(value)} should be some text, in quotes.")
    return printable(str(value)).strip()


Notes = Annotated[str, PlainValidator(_read_notes)]


class Limited(Model):
    """What an attack and a spell can both have."""

    name: Text | None = None
    attack_kind: Text | None = None
    targets: Targets | None = None
    when: Condition | None = None
    tags: Tags = []  # noqa: RUF012
    traits: Any = ()


class AttackEntry(Limited):
    """One of a list of `attacks`. With nothing else given it is his usual attack."""

    times: Annotated[int, whole(0, limits.ATTACKS)] = 1  # with 0 it is made only when a script names it
    uses: Annotated[int, whole(0, limits.POOL)] | None = None
    every: Round = 1
    instead: Switch = False


A = TypeVar("A", bound=AttackEntry)


class Entry(Model):
    """A combatant as a file gives him."""

    count: Annotated[int | Dice, whole_or_dice(0, limits.COMBATANTS)] = 1
    target: Annotated[tuple[str, ...], PlainValidator(_read_target)] | None = None
    line: Annotated[str, one_of("line", ("front", "back"))] = "front"
    flies: Switch = False
    arrives: Round = 1
    flees: Annotated[Condition | None, Removable] = None
    guards: Annotated[Text | None, Removable] = None
    traits: Any = ()
    notes: Notes = ""
    not_played: Annotated[list[Text], listed()] = []  # noqa: RUF012
    assumed: Annotated[list[Text], listed()] = []  # noqa: RUF012


E = TypeVar("E", bound=Entry)
_entries: dict[object, Any] = {}


def read_entry(model: type[E], written: object) -> E:
    """It does not depend on the rules, so it is kept for when he is read again under others."""
    entry: E = remembered(_entries, (model, repr(written)), lambda: validate(model, written))
    return entry


@dataclass(frozen=True)
class Card:
    """What a GM needs of him at the table."""

    attacks: tuple[str, ...] = ()
    defence: str = ""
    boxes: dict[str, tuple[int, int]] = field(default_factory=dict)  # by label: at the start, and when full


@dataclass(frozen=True)
class Sheet:
    """A combatant as understood."""

    entry: Entry
    conduct: Conduct
    numbers: Numbers
    speed: tuple[int, ...]  # for the turn order, highest first
    points: int
    description: str  # of what is the game's own, in one line
    figures: Table  # for `sheet`
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # what the program would point out
    idle: tuple[str, ...] = field(default=(), kw_only=True)  # his abilities that do nothing in any fight
    scores: dict[str, int] = field(default_factory=dict, kw_only=True)  # his abilities, for scripts to read
    card: Card = field(default_factory=Card, kw_only=True)

    @property
    def count(self) -> int:
        """The most that there can be."""
        return highest(self.entry.count)

    @property
    def target(self) -> str | None:
        return ", then ".join(self.entry.target) if self.entry.target else None

    @property
    def conjured(self) -> bool:
        return self.conduct.conjured

    @property
    def not_played(self) -> tuple[str, ...]:
        return (*self.entry.not_played, *self.idle)

    @property
    def precedence(self) -> tuple[float, ...]:
        """Sorts allies for `tie_break`: the strongest come first, and among equals the frailest."""
        return (0,)

    @property
    def placing(self) -> list[str]:
        """Where he stands, and when he comes and goes."""
        conduct, words = self.conduct, []
        if conduct.rolled_count:
            words.append(f"{conduct.rolled_count} of them")
        if conduct.back:
            words.append("in the back line")
        if conduct.flies:
            words.append("flies")
        if conduct.conjured:
            words.append("conjured")
        if conduct.arrives > 1:
            words.append(f"arrives in round {conduct.arrives}")
        if conduct.flees:
            words.append(f"flees when {conduct.flees.text}")
        return words

    @property
    def summary(self) -> str:
        traits = [in_words(trait) for trait in self.conduct.traits if trait.scripts]
        return "; ".join([self.description, *self.placing, *traits])

    def ability(self, name: str, others: Sequence[Any], rules: Any, hooks: Sequence[Hook]) -> str:
        """One of his abilities, as `check` reads it. He may be untrained in one that the `others` have."""
        raise InputError("this game has no checks.")

    def attacks_by_place(self) -> Iterator[tuple[tuple[str, ...], Attack]]:
        """Each of his attacks of any kind, with its path in his entry."""
        for number, attack in enumerate(self.conduct.attacks, 1):
            yield ("attacks", str(number)), attack
        if self.conduct.missile:
            yield ("missile_attack",), self.conduct.missile

    def possible_attacks(self, enemies: Sequence[Any]) -> list[Attack]:
        """All that he may come to make against those sheets."""
        return [attack for attack in self.conduct.every_attack if attack.uses != 0]

    def why_harmless(self, attack: Attack, victim: Any, meeting: Meeting) -> str:
        """A few words, if by its numbers the attack can never damage the victim."""
        return ""

    def outclasses(self, ally: Any) -> bool:
        """Whether he is so much harder to put down that the ally's fall says nothing of his own danger."""
        return False

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        """About what is the game's own."""
        return iter(())


def traits_of(entry: Entry, library: Library) -> tuple[Trait, ...]:
    """The house rules, and then his own."""
    with at("traits"):
        traits = library.read(entry.traits, library.everyone)
    if entry.guards:
        with at("guards"):
            traits = library.read({"guards": {"ward": entry.guards}}, traits)
    return traits


def check_attacks_a_turn(entries: Sequence[AttackEntry]) -> None:
    if not 0 < sum(entry.times for entry in entries) <= limits.ATTACKS:
        raise InputError(f"a turn has from 1 to {limits.ATTACKS} attacks.")


def attack_entries(written: object, model: type[A], traits: Sequence[Trait]) -> list[A]:
    """From a number of his usual attacks, or a list of everything that he does in a turn."""
    with at("attacks"):
        if isinstance(written, dict):
            written = [written]
        if not isinstance(written, list | tuple):
            entries = [validate(model, {"times": read_whole(written, 1, limits.ATTACKS)})]
        elif len(written) > limits.ATTACKS:
            raise InputError(f"a list is limited to {limits.ATTACKS} attacks.")
        else:
            entries = []
            for number, item in enumerate(written, 1):
                with at(str(number)):
                    entries.append(validate(model, item))
        check_attacks_a_turn(entries)
    for trait in traits:
        with at("traits", trait.name):
            entries += [validate(model, attack) for attack in given_attacks(trait)]
    return entries


def _check_carried(trait: Trait) -> None:
    """An attack runs only two events, so the rest of a trait would silently count for nothing there."""
    ignored = [f"`{event}` script" for event in trait.on if event not in ("attack", "after_attack")]
    if len(ignored) == len(trait.on):
        raise InputError(f"{trait.name} does nothing on an attack. Give it to the combatant.")
    ignored += [f"key `{key}`" for key in ("attacks", "flies", "helpless") if getattr(trait, key)]
    if ignored:
        problem = f"an attack cannot carry {trait.name}, whose {ignored[0]} belongs to no one attack."
        raise InputError(f"{problem} Give it to the combatant.")


def limited_attack(entry: Limited, key: str, name: str, reach: str, details: object, library: Library) -> Attack:
    with at("traits"):
        traits = library.read(entry.traits)
        for trait in traits:
            _check_carried(trait)
    attack = Attack(
        key, reach, details, name, targets=entry.targets, when=entry.when, tags=tuple(entry.tags), traits=traits
    )
    if not isinstance(entry, AttackEntry):
        return attack
    if entry.targets and reach != AREA:
        raise InputError('only an area catches several. Give attack_kind = "area", or `times`.', "targets")
    return replace(attack, times=entry.times, uses=entry.uses, every=entry.every, instead=entry.instead)


def from_afar(attack: Attack) -> Attack:
    """Checks a `missile_attack`."""
    if attack.reach == MELEE:
        raise InputError("it is for when he cannot attack in melee, so it cannot be a melee attack.")
    return attack


def attack_key(number: int) -> str:
    """The first meets the same dice whatever follows it."""
    return f"attack {number + 1}" if number else "attack"


def can_repeat(attack: Attack) -> bool:
    """Whether it is part of every turn."""
    return attack.times > 0 and attack.uses is None and attack.every == 1 and attack.when is None and not attack.instead


def limits_in_words(attack: Attack) -> str:
    words = []
    if not attack.times:
        words.append("only when a trait strikes with it")
    if attack.targets:
        words.append(f"up to {attack.targets}")
    words += [*attack.tags, *map(in_words, attack.traits)]
    if attack.uses is not None:
        words.append("once" if attack.uses == 1 else f"{attack.uses} uses")
    if attack.every > 1:
        words.append(f"every {attack.every} rounds")
    if attack.when:
        words.append(f"when {attack.when.text}")
    if attack.instead:
        words.append("in place of the rest")
    return f" ({', '.join(words)})" if words else ""


def conduct_of(entry: Entry, traits: tuple[Trait, ...], attacks: Sequence[Attack], **own: Any) -> Conduct:
    """`own` are further fields, which the game fills in."""
    if own.get("conjured") and entry.arrives > 1:
        raise InputError("one who is conjured arrives when he is conjured.", "arrives")
    return Conduct(
        tuple(attacks),
        traits=traits,
        target=entry.target or (),
        back=entry.line == "back",
        flies=entry.flies or any(trait.flies for trait in traits),
        arrives=entry.arrives,
        flees=entry.flees,
        rolled_count=None if isinstance(entry.count, int) else entry.count,
        **own,
    )
