"""A combatant as his game understands him, and how he is told in words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.plan import Attack, Conduct, Numbers
from yarps_sim.games.api.entry import Entry, highest
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.traits.condition_words import condition_in_words
from yarps_sim.games.traits.library import in_words
from yarps_sim.stats.phrases import listed

MOST_NAMED = 12  # in one warning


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
    # For each house rule that passes him by, a warning with {} in place of the names.
    skipped_by: tuple[str, ...] = field(default=(), kw_only=True)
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

    def not_played_despite(self, read: Iterable[str], rules: Any) -> tuple[str, ...]:
        """In a scenario whose hazards and scripts `read` those names."""
        return self.not_played

    @property
    def precedence(self) -> tuple[float, ...]:
        """Sorts allies for `tie_break`: the strongest come first, and among equals the frailest."""
        return (0,)

    @property
    def placing(self) -> list[str]:
        """Where he stands, and when he comes and goes."""
        conduct, words = self.conduct, []
        if conduct.back:
            words.append("in the back line")
        if conduct.flies:
            words.append("flies")
        if conduct.conjured:
            words.append("conjured")
        if conduct.arrives > 1:
            words.append(f"arrives in round {conduct.arrives}")
        if conduct.flees:
            words.append(f"flees when {condition_in_words(conduct.flees.text)}")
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

    def hindrance(self, attack: Attack) -> tuple[str, ...]:
        """If it is a spell of his that does no damage, the tags by which an immunity would know it."""
        return ()

    def outclasses(self, ally: Any) -> bool:
        """Whether he is so much harder to put down that the ally's fall says nothing of his own danger."""
        return False

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        """About what he cannot do in the fight, by the game's own rules."""
        return iter(())

    def slips(self, name: str, meeting: Meeting) -> Iterator[str]:
        """Warnings that hold whatever a rule in Python does, such as of the house rules that skip him."""
        everyone = [*meeting.allies.items(), *meeting.enemies.items()]
        for warning in self.skipped_by:
            names = sorted({other for other, sheet in everyone if warning in sheet.skipped_by})
            yield warning.replace("{}", listed(names, MOST_NAMED))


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
        words.append(f"when {condition_in_words(attack.when.text)}")
    if attack.instead:
        words.append("in place of the rest")
    return f" ({', '.join(words)})" if words else ""


def in_gms_words(line: str, sheet: Sheet) -> str:
    """A line about this combatant, with his traits' names without underscores."""
    for name in sorted((trait.name for trait in sheet.conduct.every_trait), key=len, reverse=True):
        line = line.replace(name, name.replace("_", " "))
    return line


def words_read(sheets: Iterable[Sheet]) -> set[str]:
    """Every name in the scripts of their traits, house rules included, as names are compared."""
    traits = (trait for sheet in sheets for trait in sheet.conduct.every_trait)
    return {word for trait in traits for _, script in trait.scripts for word in script.words}
