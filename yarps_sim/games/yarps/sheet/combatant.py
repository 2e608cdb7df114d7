"""A YARPS combatant: the keys that a file can give, and the sheet that is read from them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base.names import Table, choose, find, get
from yarps_sim.combat.conduct import Attack
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.entry import AttackEntry, Entry, Removable
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.validation import ByName, Model, Text, whole
from yarps_sim.games.traits.script_analysis import changes, least, setting_of
from yarps_sim.games.yarps.ranks import ATTRIBUTES, FAIR, RANKS, STANDING
from yarps_sim.games.yarps.rules import COMBAT_SKILL, Steps, YarpsRules


class StartingHits(Model):
    hits: Annotated[int, whole(0, 99)] = 0


class YarpsAttack(AttackEntry):
    weapon: Text | None = None
    combat_skill: Any = None
    attack_modifier: Steps = 0


class YarpsEntry(Entry):
    attributes: Annotated[Table, ByName] = {}  # noqa: RUF012
    skills: Annotated[Table, ByName] = {}  # noqa: RUF012
    combat_skill: Any = None
    guard_skill: Any = None
    weapon: Text = "unarmed"
    attacks: Any = 1
    missile_attack: Annotated[Any, Removable] = None
    armour: Text = "none"
    attack_modifier: Steps = 0
    guard_modifier: Steps = 0
    hits_to_down: Annotated[int, whole(1, 100)] | None = None
    start: StartingHits = {}  # type: ignore[assignment]  # noqa: RUF012


@dataclass(frozen=True)
class Skill:
    name: str | None  # None where it is given as a rank
    step: int
    points: int
    part_way: int  # his points in it, past those at which its rank begins

    def __str__(self) -> str:
        return f"{RANKS[self.step]} {self.name or ''}".strip()

    def has_edge_over(self, other: "Skill") -> bool:
        """Whether he is further on the way to the next rank than the other."""
        return self.step == other.step and self.part_way > other.part_way


@dataclass(frozen=True)
class YarpsSheet(Sheet):
    attack: int
    guard: int
    health: int
    hits_to_down: int
    hits: int
    attributes: dict[str, int]
    skills: dict[str, int]
    combat_skill: str | None  # None where it is given as a rank
    skill: int
    attack_skills: dict[str, Skill]  # by each attack's key
    guard_skill: Skill
    opening: tuple[int, int]  # his attack and guard as the fight starts, with his wounds
    weapon: str
    armour: str
    mismatches: tuple[str, ...]  # in words, each use of one weapon's skill with another

    @property
    def part_way(self) -> int:
        return self.attack_skills["attack"].part_way

    @property
    def precedence(self) -> tuple[float, ...]:
        attack, guard = self.opening
        return -attack, self.hits_to_down - self.hits, guard

    @property
    def lasting(self) -> tuple[float, ...]:
        return self.opening[1], self.hits_to_down - self.hits

    def strength_of(self, attacks: Sequence[Attack]) -> float:
        return max((self.attack + attack.details.steps for attack in attacks), default=-math.inf)

    @property
    def attack_steps(self) -> list[int]:
        return [self.attack + attack.details.steps for attack in self.conduct.every_attack]

    def ability(self, name: str, others: Sequence["YarpsSheet"], rules: YarpsRules, hooks: Sequence[Hook]) -> str:
        known = [*ATTRIBUTES, *STANDING, *(score for sheet in (self, *others) for score in sheet.scores)]
        known += [skill for skills in rules.weapon_skills.values() for skill in skills]
        proper = choose("attribute or skill", name, dict.fromkeys(known))
        is_attribute = any(find(proper, names) for names in (STANDING, *(sheet.attributes for sheet in others)))
        return RANKS[get(self.scores, proper, FAIR if is_attribute else 0)]

    def part_way_in(self, name: str, rules: YarpsRules) -> int:
        """His points in an attribute or a skill, past those at which its rank begins."""
        if not find(name, self.scores):
            return 0
        if skill := find(name, self.skills):
            kind, points, names = "skill", self.skills[skill], price_names(skill, self.combat_skill)
        else:
            kind, points, names = "attribute", get(self.attributes, name), [name]
        return points - rules.prices(kind, *names)[rules.step(kind, points, *names)]

    def why_harmless(self, attack: Attack, victim: "YarpsSheet", meeting: Meeting) -> str:
        rules, guard = meeting.rules, victim.guard
        wounds, table = rules.wounds or [], rules.resolution_table
        step = rules.clamped(self.attack + attack.details.steps + max([0, *(wound.attack for wound in wounds)]))
        if victim.hits or meeting.words or not meeting.enemies_are_fresh:  # he may be wounded by something else
            guard += min([0, *(wound.guard for wound in wounds)])
        if table.contest:
            can_hit = step - guard + table.best_roll >= table.contest.least
        else:
            can_hit = max(table.entries[: max(step - guard - table.lowest, 0) + 1]) > 0
        return "" if can_hit else f"no attack can succeed against a guard of {victim.guard}"

    def outclasses(self, ally: "YarpsSheet") -> bool:
        return self.hits_to_down >= 3 * ally.hits_to_down or self.guard >= ally.guard + 3

    def slips(self, name: str, meeting: Meeting) -> Iterator[str]:
        yield from (f"{name} {mismatch}." for mismatch in self.mismatches)

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        if (hits := least(setting_of(self.conduct.every_trait, meeting.ready_made["stun"]))) <= 1:
            return
        everyone = (*meeting.allies.values(), *meeting.enemies.values())
        traits = [trait for sheet in everyone for trait in sheet.conduct.every_trait]
        traits += meeting.rules.library.conditions(traits)
        # A critical does more than one hit, and a `falls` script may keep its victim up.
        if not any("falls" in trait.on or changes(trait, ["damaged"], ["damage"], "damage") for trait in traits):
            yield f"`stun` stuns nobody at {hits} hits: an attack does 1, or kills. Give it `at = 1`."


def price_names(skill: str | None, combat_skill: str | None) -> list[str]:
    """The names under which a skill may have prices of its own."""
    names = [skill] if skill else []
    return [*names, COMBAT_SKILL] if skill == combat_skill else names
