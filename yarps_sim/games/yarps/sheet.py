"""A YARPS combatant, from what a file says to his attack, guard and points."""

from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, one_slip, printable, unknown
from yarps_sim.games.game import Entry, Sheet
from yarps_sim.games.model import Model, Named, Text, validate, whole
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS, STANDING
from yarps_sim.games.yarps.rules import Steps, YarpsRules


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
    skill_points: int
    opening: tuple[int, int]  # his attack and guard as the fight starts, with his wounds
    weapon: str
    armour: str

    @property
    def precedence(self) -> tuple[float, ...]:
        attack, guard = self.opening
        return -attack, self.hits_to_down - self.hits, guard

    def has_edge_over(self, other: "YarpsSheet") -> bool:
        """Whether he is further on the way to the next rank of skill than the other."""
        return self.skill == other.skill and self.skill_points > other.skill_points


def _points(kind: str, values: Table, rules: YarpsRules, standard: tuple[str, ...] = ()) -> dict[str, int]:
    points = {}
    for name, value in values.items():
        with at(f"{kind}s", name):
            proper = find(name, standard)
            if not proper and any(one_slip(name, known) for known in standard):
                raise unknown(kind, name, standard)
            if kind == "skill" and find(name, ATTRIBUTES):
                raise InputError(f"{name} is an attribute, and counts for nothing as a skill.")
            points[proper or printable(name)] = rules.points(kind, value)
    return points


def _combat_skill(given: object, skills: dict[str, int], rules: YarpsRules) -> tuple[str | None, int]:
    if given is None:
        if len(skills) > 1:
            raise InputError(f"say which skill he fights with. Allowed: {', '.join(skills)}, or a rank.")
        return next(iter(skills.items()), (None, 0))
    if not isinstance(given, str) or given.strip().lstrip("+-").replace(".", "").isdigit():
        allowed = ", ".join([*skills, *RANKS])
        raise InputError(f"{shown(given)} could be points or a step. Name a skill or a rank. Allowed: {allowed}.")
    name = choose("skill or rank", given, [*skills, *RANKS])
    return (name, skills[name]) if name in skills else (None, rules.points("skill", name))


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
    attributes = dict.fromkeys(ATTRIBUTES, 0) | _points("attribute", entry.attributes, rules, ATTRIBUTES + STANDING)
    skills = _points("skill", entry.skills, rules)
    with at("combat_skill"):
        combat_skill, skill_points = _combat_skill(entry.combat_skill, skills, rules)
    with at("weapon"):
        weapon = choose("weapon", entry.weapon, rules.weapons)
    with at("armour"):
        armour = choose("armour", entry.armour, rules.armour)
    hits_to_down = entry.hits_to_down or rules.hits_to_down
    if entry.start.hits >= hits_to_down:
        raise InputError(
            f"with {entry.start.hits} he is already down: hits_to_down is {hits_to_down}.", "start", "hits"
        )

    skill, steps = (rules.step("skill", skill_points), {n: rules.step("attribute", p) for n, p in attributes.items()})
    attack = skill + rules.weapons[weapon] + entry.attack_modifier
    guard = skill + rules.armour[armour] + entry.guard_modifier
    refund = -sum(points for points in attributes.values() if points < 0)
    points = sum(max(points, 0) for points in attributes.values()) + sum(skills.values())
    points += (0 if combat_skill else skill_points) - min(
        refund, refund if rules.max_refund is None else rules.max_refund
    )

    notes = [f"over budget: {points} of {rules.budget} points"] * (points > rules.budget)
    if steps.get("Honour", 0) > steps.get("Rank", RANKS.index("Fair")):
        notes.append("Honour is above Rank")
    fights_with = (
        f"{RANKS[skill]} {combat_skill or ''}".strip() if combat_skill or entry.combat_skill else "no skill, Terrible"
    )
    parts = [
        f"attack {attack}: {fights_with}, {weapon} {rules.weapons[weapon]:+}"
        + f", modifier {entry.attack_modifier:+}" * bool(entry.attack_modifier),
        f"guard {guard}: {'no' if armour == 'none' else armour} armour {rules.armour[armour]:+}"
        + f", modifier {entry.guard_modifier:+}" * bool(entry.guard_modifier),
        f"Speed {RANKS[steps['Speed']]}" + f" ({attributes['Speed']:+})" * bool(attributes["Speed"]),
        *[f"down at {hits_to_down} hits"] * (hits_to_down > 1),
        *[f"starts with {entry.start.hits} taken"] * bool(entry.start.hits),
    ]
    figures = {
        "attack": attack,
        "guard": guard,
        "weapon": weapon,
        "armour": armour,
        "combat_skill": fights_with,
        "hits_to_down": hits_to_down,
        "attributes": {name: f"{RANKS[steps[name]]} ({points})" for name, points in attributes.items()},
        "skills": {name: f"{RANKS[rules.step('skill', points)]} ({points})" for name, points in skills.items()},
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
        skill_points=skill_points,
        opening=_opening(attack, guard, entry.start.hits, rules),
        weapon=weapon,
        armour=armour,
    )
