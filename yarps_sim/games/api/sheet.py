"""A combatant's sheet, and its description in words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.conduct import DRAW, MELEE, SHOOT, Attack, Conduct
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import Numbers
from yarps_sim.games.api.conduct import can_repeat
from yarps_sim.games.api.entry import Entry, highest
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.traits.condition_words import condition_in_words
from yarps_sim.games.traits.library import in_words


@dataclass(frozen=True)
class Card:
    """What a GM needs to know of a combatant at the table."""

    attacks: tuple[str, ...] = ()
    defence: str = ""
    boxes: dict[str, tuple[int, int]] = field(default_factory=dict)  # by label: at the start, and when full


@dataclass(frozen=True)
class Sheet:
    """A combatant as `Game.sheet` has read him. A game may subclass it to add fields, and to give warnings.

    Fights are played from `conduct` (attacks, traits and tactics) and `numbers` (stats and dice). The rest is shown.
    """

    entry: Entry
    conduct: Conduct
    numbers: Numbers
    speed: tuple[int, ...]  # for the turn order, highest first
    points: int
    description: str  # the game's part of the one-line summary
    figures: Table  # the values that the `sheet` question prints
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # remarks, such as being over budget
    idle: tuple[str, ...] = field(default=(), kw_only=True)  # his abilities that do nothing in any fight
    # For each house rule that cannot affect him, a warning with {} in place of the names.
    skipped_by: tuple[str, ...] = field(default=(), kw_only=True)
    scores: dict[str, int] = field(default_factory=dict, kw_only=True)  # his abilities, for scripts to read
    card: Card = field(default_factory=Card, kw_only=True)

    @property
    def count(self) -> int:
        """The largest number of members that the group can have."""
        return highest(self.entry.count)

    @property
    def target(self) -> str | None:
        return ", then ".join(self.entry.target or self.entry.kill_order) or None

    @property
    def conjured(self) -> bool:
        return self.conduct.conjured

    @property
    def dies_on_falling(self) -> str:
        """If he can never be down and still alive, a sentence that says how to change that."""
        return ""

    @property
    def not_played(self) -> tuple[str, ...]:
        return (*self.entry.not_played, *self.idle)

    def not_played_despite(self, read: Iterable[str], rules: Any) -> tuple[str, ...]:
        """The abilities that are still not played when hazards and scripts use the names in `read`."""
        return self.not_played

    @property
    def precedence(self) -> tuple[float, ...]:
        """Sorts allies for `tie_break`: the strongest come first, and among equals the frailest."""
        return (0,)

    @property
    def lasting(self) -> tuple[float, ...]:
        """Sorts allies for a doorway: it is highest for the one who takes longest to fell."""
        return (0,)

    @property
    def heals(self) -> bool:
        """Whether the game's own rules let him heal others between encounters."""
        return False

    def strength_of(self, attacks: Sequence[Attack]) -> float:
        """How strong a turn of these attacks of his is."""
        return 0

    @property
    def melee_strength(self) -> float:
        return self.strength_of([one for one in self.conduct.attacks if one.reach == MELEE and can_repeat(one)])

    @property
    def would_rather_shoot(self) -> bool:
        """Whether he has attacks in melee, and a stronger missile attack that he can make in every turn."""
        missile = self.conduct.missile
        if not (missile and can_repeat(missile) and self.conduct.fights_in_melee):
            return False
        return self.strength_of([missile]) > self.melee_strength

    @property
    def placing(self) -> list[str]:
        """Phrases for the combatant's line, arrival and flight."""
        conduct, words = self.conduct, []
        if conduct.back:
            words.append("in the back line")
        if conduct.archer:
            words.append("shoots until attacked in melee" if conduct.archer == DRAW else "shoots, as that is stronger")
        if conduct.flies:
            words.append("flies")
        if conduct.conjured:
            words.append("conjured")
        if conduct.npc:
            words.append("an npc, who takes no turns" if conduct.bystander else "an npc")
        if isinstance(conduct.arrives, Script):
            words.append(f"arrives in the next round if, as a round ends, {condition_in_words(conduct.arrives.text)}")
        elif conduct.comes_late:
            words.append(f"arrives in round {conduct.arrives}")
        if conduct.only_if:
            words.append(f"there only if {condition_in_words(conduct.only_if.text)}")
        if conduct.flees:
            words.append(f"flees when {condition_in_words(conduct.flees.text)}, at the round's end")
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

    @cached_property
    def conditions(self) -> list[tuple[tuple[str, ...], Script]]:
        """Each of the conditions that his own keys give, with its path in his entry."""
        of_keys = [((key,), getattr(self.conduct, key)) for key in ("flees", "arrives", "only_if")]
        of_attacks = [((*place, "when"), attack.when) for place, attack in self.attacks_by_place()]
        return [(path, script) for path, script in (*of_keys, *of_attacks) if isinstance(script, Script)]

    def possible_attacks(self, enemies: Sequence[Any]) -> list[Attack]:
        """The attacks that the combatant might make against those enemies."""
        attacks = [attack for attack in self.conduct.every_attack if attack.uses != 0]
        if self.conduct.archer == SHOOT:
            return [attack for attack in attacks if attack.reach != MELEE or not attack.times]
        return attacks

    def why_harmless(self, attack: Attack, victim: Any, meeting: Meeting) -> str:
        """The reason why the attack can never damage the victim, or "" if it can."""
        return ""

    def hindrance(self, attack: Attack) -> tuple[str, ...]:
        """For a spell that does no damage, the tags that an immunity can match. Otherwise empty."""
        return ()

    def outclasses(self, ally: Any) -> bool:
        """Whether the combatant is so much tougher than the ally that their risks should be told apart."""
        return False

    def can_conjure(self, meeting: Meeting) -> bool:
        """Whether the game's own rules let the combatant call a conjured ally."""
        return False

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        """Warnings of what the combatant cannot do in this fight, by the game's rules."""
        return iter(())

    def slips(self, name: str, meeting: Meeting) -> Iterator[str]:
        """Warnings that no rule in Python can make untrue, such as of a skill that does not suit the weapon."""
        return iter(())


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
    """Replace the underscores in the names of the combatant's traits with spaces."""
    for name in sorted((trait.name for trait in sheet.conduct.every_trait), key=len, reverse=True):
        line = line.replace(name, name.replace("_", " "))
    return line


def words_read(sheets: Iterable[Sheet]) -> set[str]:
    """Every folded name in the scripts of these sheets' traits, including house rules."""
    traits = (trait for sheet in sheets for trait in sheet.conduct.every_trait)
    return {word for trait in traits for _, script in trait.scripts for word in script.words}
