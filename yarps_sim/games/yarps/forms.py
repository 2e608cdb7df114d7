"""YARPS's forms on the GM's page."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.forms.combatant import Forms
from yarps_sim.games.forms.controls import (
    Control,
    Controls,
    Fieldset,
    FormContext,
    KeyPath,
    MenuItem,
    named,
    table_at,
    tables_at,
    words,
)
from yarps_sim.games.yarps.ranks import ATTRIBUTES, DIFFICULTIES, RANKS, STANDING, STATIONS
from yarps_sim.stats.phrases import counted


def _levels(kind: str, rules: Any) -> list[MenuItem]:
    """The ranks, and after them the points part of the way to the next rank."""
    prices = getattr(rules.costs, kind)
    between = [points for points in range(prices[0], prices[-1])[:60] if points not in prices]
    return [*named(RANKS), *((points, f"{RANKS[rules.step(kind, points)]}, {points} points") for points in between)]


def _gear(steps: Mapping[str, int]) -> list[MenuItem]:
    return [(name, f"{words(name)} ({step:+})") for name, step in steps.items()]


class YarpsForms(Forms):
    hero: ClassVar[Table] = {
        "skills": {"Kenjutsu": "Good"},
        "weapon": "sword",
        "armour": "normal",
    }
    monster: ClassVar[Table] = {"combat_skill": "Fair", "weapon": "sword", "armour": "light"}
    first_hazard: ClassVar[Table] = {"check": "Dexterity", "against": "Routine", "who": "each", "damage": 1}
    full_rest: ClassVar[Table] = {"hits": "all"}
    hazard_damage = "Hits on a failure"
    bestiaries = ("yarps-bestiary",)

    def game_fieldsets(self, entry: Table, figures: Table, around: FormContext) -> list[Fieldset]:
        rules, skills = around.rules, table_at(entry, "skills")
        skill_or_rank = [*((name, name) for name in skills), *named(RANKS)]
        unchosen = next(iter(skills)) if len(skills) == 1 else "Not chosen"
        if any(rules.is_skill_of(str(get(entry, "weapon", "unarmed")), name) for name in skills):
            unchosen = "The weapon's skill"
        missile_key = ("missile_attack", "weapon") if table_at(entry, "missile_attack") else ("missile_attack",)
        arms = [
            Control(("combat_skill",), "Fights with", "choice", skill_or_rank, unchosen),
            Control(("weapon",), "Weapon", "choice", _gear(rules.weapons), "Unarmed"),
            Control(("armour",), "Armour", "choice", _gear(rules.armour), "None", default="none"),
            Control(("hits_to_down",), "Hits to put down", blank=str(rules.hits_to_down)),
            Control(missile_key, "Missile weapon", "choice", _gear(rules.weapons), "None"),
        ]
        levels = _levels("attribute", rules)
        stations = [(name, f"{name} ({RANKS[step]})") for name, step in STATIONS.items()]
        attributes = [
            Control(("attributes", name), name, "choice", [*levels, *stations] if name == "Rank" else levels, "Fair")
            for name in (*ATTRIBUTES, *STANDING)
        ]
        learnt = [Control(("skills", name), name, "choice", _levels("skill", rules), "Remove") for name in skills]
        of_weapons = [
            (name, f"{name} ({weapon})")
            for weapon, names in rules.weapon_skills.items()
            for name in names
            if get(skills, name) is None
        ]
        learnt.append(Control(("skills",), "Add a weapon's skill", "add", of_weapons, gives="Fair"))
        learnt.append(Control(("skills",), "Add a skill", "add", hint="Type its name, then Enter", gives="Fair"))
        rare = [
            Control(("guard_skill",), "Defends with", "choice", skill_or_rank, "The same skill"),
            Control(("attack_modifier",), "Attack modifier", blank="0"),
            Control(("guard_modifier",), "Guard modifier", blank="0"),
            Control(("start", "hits"), "Hits already taken", blank="0"),
        ]
        return [
            Fieldset("", arms),
            Fieldset("Skills", learnt, folded=not skills),
            Fieldset("Attributes", attributes, folded=not (skills or get(entry, "attributes"))),
            Fieldset("Attacks", self.attacks(entry, around), folded=not tables_at(entry, "attacks")),
            Fieldset("Other numbers", rare, folded=True, is_rare=True),
        ]

    def attack(self, key: KeyPath, around: FormContext) -> tuple[Controls, Controls]:
        weapon = Control((*key, "weapon"), "With", "choice", _gear(around.rules.weapons), "The usual")
        kind = Control(
            (*key, "attack_kind"), "Kind of attack", "choice", named(["melee", "missile", "area"]), "As usual"
        )
        return [weapon], [kind, Control((*key, "attack_modifier"), "Modifier", blank="0")]

    def follow_up(self, entry: Table, key: str, around: FormContext) -> tuple[Table, str] | None:
        """A weapon that is chosen brings its skill, so that nobody shoots with a sword's."""
        rules, skills, weapon = around.rules, table_at(entry, "skills"), get(entry, key)
        fitting = get(rules.weapon_skills, str(weapon), ()) if key in ("weapon", "missile_attack") else ()
        chosen = find(str(get(entry, "combat_skill")), skills)
        if not (fitting and skills) or (get(entry, "combat_skill") and not chosen):  # a rank serves for any weapon
            return None
        used = chosen or next(iter(skills))
        is_another_weapons = any(rules.is_skill_of(other, used) for other in rules.weapon_skills)
        if rules.is_skill_of(weapon, used) or not (is_another_weapons or find(weapon, rules.missile_weapons)):
            return None
        if key == "weapon":
            entry = {name: value for name, value in entry.items() if fold(name) != "combat_skill"}
        if known := next((name for name in skills if rules.is_skill_of(weapon, name)), None):
            return entry, f"It is used with {known}."
        place = find("skills", entry) or "skills"
        if key == "weapon" and len(skills) == 1:
            return entry | {place: {fitting[0]: skills[used]}}, f"{used} has become {fitting[0]}, its skill."
        return entry | {place: skills | {fitting[0]: "Fair"}}, f"Added {fitting[0]}, its skill, at Fair."

    def house_rule(self, name: str, value: Any) -> str:
        if name == "wounds":
            rows = ((counted(row.hits, "hit"), row.attack, row.guard) for row in value)
            return " ".join(f"After {hits}, attack changes by {up:+} and guard by {down:+}." for hits, up, down in rows)
        return (
            f"In place of the table, the attacker adds {value.roll} and the defender {value.against}. "
            f"The higher wins, a tie goes to the {value.ties}, and a lead of {value.critical} kills."
        )

    def rest(self) -> list[Control]:
        return [*super().rest(), Control(("badly_hurt",), "Long enough for the badly hurt to return", "switch")]

    def flees_when(self) -> list[MenuItem]:
        return [("me.hits >= 1", "Once hit")]

    def figures(self, figures: Table, points: int) -> list[tuple[str, Any]]:
        return [*((words(key), figures[key]) for key in ("attack", "guard", "hits_to_down")), ("Points", points)]

    def check(self, party: Sequence[Table], around: FormContext) -> list[Control]:
        skills = [name for hero in party for name in table_at(hero, "skills")]
        return [
            Control(("check",), "Check", "choice", named(dict.fromkeys([*ATTRIBUTES, *skills]))),
            Control(("against",), "Difficulty", "choice", named(DIFFICULTIES)),
        ]
