"""A YARPS combatant, from what a file says to his attack, guard and points."""

from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, one_slip, printable, unknown
from yarps_sim.games.game import Entry, Sheet, unknown_weapon
from yarps_sim.games.model import Model, Named, Text, validate, whole
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS, STANDING
from yarps_sim.games.yarps.rules import COMBAT_SKILL, Steps, YarpsRules


class Start(Model):
    hits: Annotated[int, whole(0, 99)] = 0


class YarpsEntry(Entry):
    attributes: Annotated[Table, Named] = {}  # noqa: RUF012
    skills: Annotated[Table, Named] = {}  # noqa: RUF012
    combat_skill: Any = None
    weapon: Text = "unarmed"
    armour: Text = "none"
    attack_modifier: Steps = 0
    guard_modifier: Steps = 0
    hits_to_down: Annotated[int, whole(1, 100)] | None = None
    start: Start = {}  # type: ignore[assignment]  # noqa: RUF012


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
    part_way: int  # his points in it, past those at which its rank begins
    opening: tuple[int, int]  # his attack and guard as the fight starts, with his wounds
    weapon: str
    armour: str

    @property
    def precedence(self) -> tuple[float, ...]:
        attack, guard = self.opening
        return -attack, self.hits_to_down - self.hits, guard

    def has_edge_over(self, other: "YarpsSheet") -> bool:
        """Whether he is further on the way to the next rank of skill than the other."""
        return self.skill == other.skill and self.part_way > other.part_way


def _attributes(written: Table, rules: YarpsRules) -> dict[str, int]:
    points, standard = dict.fromkeys(ATTRIBUTES, 0), ATTRIBUTES + STANDING
    for name, value in written.items():
        with at("attributes", name):
            proper = find(name, standard)
            if not proper and any(one_slip(name, known) for known in standard):
                raise unknown("attribute", name, standard)
            points[proper or printable(name)] = rules.points("attribute", value, name)
    return points


def _priced_as(skill: str | None, combat_skill: str | None) -> list[str]:
    """The names under which a skill may have prices of its own."""
    names = [skill] if skill else []
    return [*names, COMBAT_SKILL] if skill == combat_skill else names


def _skills(written: Table, combat_skill: str | None, rules: YarpsRules) -> dict[str, int]:
    points = {}
    for name, value in written.items():
        with at("skills", name):
            if find(name, ATTRIBUTES):
                raise InputError(f"{name} is an attribute, and counts for nothing as a skill.")
            points[printable(name)] = rules.points("skill", value, *_priced_as(printable(name), combat_skill))
    return points


def _fights_with(given: object, skills: list[str]) -> str:
    """One of his skills, or a rank."""
    if given is None:
        if len(skills) > 1:
            raise InputError(f"say which skill he fights with. Allowed: {', '.join(skills)}, or a rank.")
        return skills[0] if skills else RANKS[0]
    if not isinstance(given, str) or given.strip().lstrip("+-").replace(".", "").isdigit():
        allowed = ", ".join([*skills, *RANKS])
        raise InputError(f"{shown(given)} could be points or a step. Name a skill or a rank. Allowed: {allowed}.")
    return choose("skill or rank", given, [*skills, *RANKS])


def _opening(attack: int, guard: int, hits: int, rules: YarpsRules) -> tuple[int, int]:
    reached = [wound for wound in rules.wounds or [] if hits >= wound.hits]
    if reached:
        worst = sorted(reached, key=lambda wound: wound.hits)[-1]
        attack, guard = attack + worst.attack, guard + worst.guard
    if rules.clamp_attack:
        attack = min(max(attack, 0), len(RANKS) - 1)
    return attack, guard


def read_sheet(written: object, rules: YarpsRules) -> YarpsSheet:
    entry = validate(YarpsEntry, written)
    attributes, skill_names = _attributes(entry.attributes, rules), [printable(name) for name in entry.skills]
    with at("combat_skill"):
        chosen = _fights_with(entry.combat_skill, skill_names)
    combat_skill = chosen if chosen in skill_names else None
    skills = _skills(entry.skills, combat_skill, rules)
    skill_points = skills[combat_skill] if combat_skill else rules.points("skill", chosen, COMBAT_SKILL)
    weapon = find(entry.weapon, rules.weapons)
    if weapon is None:
        raise unknown_weapon(entry.weapon, rules.weapons, "1")
    with at("armour"):
        armour = choose("armour", entry.armour, rules.armour)
    hits_to_down = entry.hits_to_down or rules.hits_to_down
    if entry.start.hits >= hits_to_down:
        raise InputError(
            f"with {entry.start.hits} he is already down: hits_to_down is {hits_to_down}.", "start", "hits"
        )

    priced_as = _priced_as(combat_skill, combat_skill)
    skill = rules.step("skill", skill_points, *priced_as)
    steps = {name: rules.step("attribute", points, name) for name, points in attributes.items()}
    dodges = rules.guard_from == "skill_or_dexterity" and steps["Dexterity"] > skill
    attack = skill + rules.weapons[weapon] + entry.attack_modifier
    guard = (steps["Dexterity"] if dodges else skill) + rules.armour[armour] + entry.guard_modifier
    refund = -sum(points for points in attributes.values() if points < 0)
    points = sum(max(points, 0) for points in attributes.values()) + sum(skills.values())
    points += (0 if combat_skill else skill_points) - min(
        refund, refund if rules.max_refund is None else rules.max_refund
    )

    notes = []
    if points > rules.budget:
        notes.append(f"over budget: {points} of {rules.budget} points")
    if steps.get("Honour", 0) > steps.get("Rank", RANKS.index("Fair")):
        notes.append("Honour is above Rank")
    fights_with = (
        f"{RANKS[skill]} {combat_skill or ''}".strip() if combat_skill or entry.combat_skill else "no skill, Terrible"
    )
    attacking = f"attack {attack}: {fights_with}, {weapon} {rules.weapons[weapon]:+}"
    if entry.attack_modifier:
        attacking += f", modifier {entry.attack_modifier:+}"
    guarding = f"guard {guard}: {'no' if armour == 'none' else armour} armour {rules.armour[armour]:+}"
    if dodges:
        guarding += f", {RANKS[steps['Dexterity']]} Dexterity"
    if entry.guard_modifier:
        guarding += f", modifier {entry.guard_modifier:+}"
    parts = [attacking, guarding, f"Speed {RANKS[steps['Speed']]}"]
    if attributes["Speed"]:
        parts[-1] += f" ({attributes['Speed']:+})"
    if hits_to_down > 1:
        parts.append(f"down at {hits_to_down} hits")
    if entry.start.hits:
        parts.append(f"starts with {entry.start.hits} taken")
    figures = {
        "attack": attack,
        "guard": guard,
        "weapon": weapon,
        "armour": armour,
        "combat_skill": fights_with,
        "hits_to_down": hits_to_down,
        "attributes": {name: f"{RANKS[steps[name]]} ({points})" for name, points in attributes.items()},
        "skills": {
            name: f"{RANKS[rules.step('skill', points, *_priced_as(name, combat_skill))]} ({points})"
            for name, points in skills.items()
        },
    }
    speed = attributes["Speed"] if rules.speed_order == "points" else steps["Speed"]
    return YarpsSheet(
        count=entry.count,
        target=entry.target,
        conjured=False,
        speed=(speed,),
        points=points,
        summary="; ".join(parts),
        figures=figures,
        notes=tuple(notes),
        attack=attack,
        guard=guard,
        health=steps["Health"],
        hits_to_down=hits_to_down,
        hits=entry.start.hits,
        attributes=attributes,
        skills=skills,
        combat_skill=combat_skill,
        skill=skill,
        part_way=skill_points - rules.prices("skill", *priced_as)[skill],
        opening=_opening(attack, guard, entry.start.hits, rules),
        weapon=weapon,
        armour=armour,
    )
