"""Reading a YARPS entry into a sheet, with its attack, guard and points."""

from collections.abc import Iterator

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, get, one_slip, printable, unknown
from yarps_sim.combat.conduct import MELEE, MISSILE, REACHES, Attack
from yarps_sim.combat.shape import Numbers
from yarps_sim.games.api.conduct import (
    attack_entries,
    attack_key,
    can_repeat,
    conduct_of,
    from_afar,
    limited_attack,
    traits_of,
)
from yarps_sim.games.api.entry import read_entry
from yarps_sim.games.api.game import weapon_called
from yarps_sim.games.api.sheet import Card, limits_in_words
from yarps_sim.games.api.validation import validate
from yarps_sim.games.yarps.combat.mechanics import Stroke
from yarps_sim.games.yarps.ranks import ATTRIBUTES, FAIR, RANKS, STANDING, STATIONS
from yarps_sim.games.yarps.rules import COMBAT_SKILL, YarpsRules
from yarps_sim.games.yarps.sheet.combatant import Skill, YarpsAttack, YarpsEntry, YarpsSheet, price_names
from yarps_sim.stats.phrases import listed


def _attributes(written: Table, rules: YarpsRules) -> dict[str, int]:
    points, standard = dict.fromkeys(ATTRIBUTES, 0), ATTRIBUTES + STANDING
    for name, value in written.items():
        with at("attributes", name):
            proper = find(name, standard)
            if not proper and any(one_slip(name, known) for known in standard):
                raise unknown("attribute", name, standard)
            points[proper or printable(name)] = rules.points("attribute", value, name)
    return points


def _attribute_in_words(entry: YarpsEntry, name: str, step: int, points: int) -> str:
    station = find(str(get(entry.attributes, name)), STATIONS)
    return f"{RANKS[step]} ({station}, {points})" if station else f"{RANKS[step]} ({points})"


def _skills(written: Table, combat_skill: str | None, rules: YarpsRules) -> dict[str, int]:
    points = {}
    for name, value in written.items():
        with at("skills", name):
            if find(name, ATTRIBUTES):
                raise InputError(f"{name} is an attribute, not a skill.", hint="Put it under `attributes`.")
            points[printable(name)] = rules.points("skill", value, *price_names(printable(name), combat_skill))
    return points


def _fights_with(given: object, skills: list[str]) -> str:
    """Resolve `combat_skill` to one of the combatant's skills, or to a rank."""
    if given is None:
        if len(skills) > 1:
            raise InputError(f"say which skill to fight with. Allowed: {', '.join(skills)}, or a rank.")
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
    return rules.clamped(attack), guard


class _Fighter:
    """One combatant's skills, and the attacks that he makes with them."""

    def __init__(self, entry: YarpsEntry, rules: YarpsRules) -> None:
        self.entry, self.rules = entry, rules
        names = [printable(name) for name in entry.skills]
        self.weapon = weapon_called(entry.weapon, rules.weapons, "1")
        written = self.skill_for(self.weapon) if entry.combat_skill is None else entry.combat_skill
        with at("combat_skill"):
            chosen = _fights_with(written, names)
        self.combat_skill = chosen if chosen in names else None
        self.points = _skills(entry.skills, self.combat_skill, rules)
        self.usual = self.skill(chosen)
        self.attack = self.usual.step + rules.weapons[self.weapon] + entry.attack_modifier + rules.attack_bonus
        self.skills: dict[str, Skill] = {}
        self.lines: list[str] = []
        self.mismatches: list[str] = []

    def skill_for(self, weapon: str) -> str | None:
        """The combatant's best skill for the weapon."""
        fitting = {name: value for name, value in self.entry.skills.items() if self.rules.is_skill_of(weapon, name)}
        if len(fitting) < 2:
            return next(map(printable, fitting), None)
        points = _skills(fitting, None, self.rules)
        return max(sorted(points), key=lambda name: (self.rules.step("skill", points[name], name), points[name]))

    def _note_mismatch(self, weapon: str, skill: Skill) -> None:
        """Note a skill that is used with another skill's weapon. A weapon that lists no skills is not checked."""
        rules = self.rules
        if not skill.name or not get(rules.weapon_skills, weapon) or rules.is_skill_of(weapon, skill.name):
            return
        if owners := [other for other in rules.weapon_skills if rules.is_skill_of(other, skill.name)]:
            fitting = listed(get(rules.weapon_skills, weapon))
            self.mismatches.append(
                f"uses {skill.name}, a skill for `{owners[0]}`, with `{weapon}`, which has {fitting}"
            )

    def skill(self, written: object) -> Skill:
        chosen = _fights_with(written, list(self.points))
        name = chosen if chosen in self.points else None
        priced_as = price_names(name, self.combat_skill) if name else [COMBAT_SKILL]
        points = self.points[name] if name else self.rules.points("skill", chosen, COMBAT_SKILL)
        step = self.rules.step("skill", points, *priced_as)
        return Skill(name, step, points, points - self.rules.prices("skill", *priced_as)[step])

    def stroke(self, given: YarpsAttack, key: str) -> Attack:
        rules, weapon = self.rules, weapon_called(given.weapon or self.weapon, self.rules.weapons, "1")
        written = given.combat_skill
        if written is None and weapon != self.weapon:
            written = self.skill_for(weapon)
        with at("combat_skill"):
            self.skills[key] = skill = self.usual if written is None else self.skill(written)
        self._note_mismatch(weapon, skill)
        reach = MISSILE if key == "missile" or find(weapon, rules.missile_weapons) else MELEE
        with at("attack_kind"):
            reach = choose("kind of attack", given.attack_kind or reach, REACHES)
        modifier = self.entry.attack_modifier + given.attack_modifier + rules.attack_bonus
        step = skill.step + rules.weapons[weapon] + modifier
        attack = limited_attack(given, key, given.name or weapon, reach, Stroke(step - self.attack), rules.library)
        words = [f"{'from afar' if key == 'missile' else given.name or 'attack'} {step}"]
        if attack.times > 1:
            words.append(f"×{attack.times}")
        if reach != MELEE and key != "missile":
            words.append(reach)
        is_untrained = skill is self.usual and not (skill.name or self.entry.combat_skill)
        line = f"{' '.join(words)}{limits_in_words(attack)}: {'no skill, Terrible' if is_untrained else skill}"
        line += f", {weapon} {rules.weapons[weapon]:+}"
        self.lines.append(f"{line}, modifier {modifier:+}" if modifier else line)
        return attack

    def missile(self, written: object) -> Attack:
        with at("missile_attack"):
            entry = validate(YarpsAttack, written if isinstance(written, dict) else {"weapon": written})
            return from_afar(self.stroke(entry, "missile"))


def _points(attributes: dict[str, int], fighter: _Fighter, rules: YarpsRules) -> int:
    refund = -sum(points for points in attributes.values() if points < 0)
    spent = sum(max(points, 0) for points in attributes.values()) + sum(fighter.points.values())
    if not fighter.combat_skill:
        spent += fighter.usual.points
    return spent - (refund if rules.max_refund is None else min(refund, rules.max_refund))


def _notes(points: int, steps: dict[str, int], rules: YarpsRules) -> Iterator[str]:
    if points > rules.budget:
        yield f"over budget: {points} of {rules.budget} points"
    if steps.get("Honour", 0) > steps.get("Rank", FAIR):
        yield "Honour is above Rank"


def _skipped_by(hits_to_down: int, rules: YarpsRules) -> Iterator[str]:
    if rules.hits_to_down not in (YarpsRules.model_fields["hits_to_down"].default, hits_to_down):
        yield "The rule `hits_to_down` skips {}, for whom another number is given."
    if rules.wounds and hits_to_down <= min(wound.hits for wound in rules.wounds):
        yield "`wounds` skips {}, who would be down before any wound counts. Raise `hits_to_down`."


def read_sheet(written: object, rules: YarpsRules) -> YarpsSheet:
    entry = read_entry(YarpsEntry, written)
    attributes, fighter = _attributes(entry.attributes, rules), _Fighter(entry, rules)
    traits, attacks = traits_of(entry, rules.library), []
    for number, given in enumerate(attack_entries(entry.attacks, YarpsAttack, traits)):
        with at("attacks", str(number + 1)):
            attacks.append(fighter.stroke(given, attack_key(number)))
    missile = None if entry.missile_attack is None else fighter.missile(entry.missile_attack)
    conduct = conduct_of(entry, traits, attacks, missile=missile)
    with at("armour"):
        armour = choose("armour", entry.armour, rules.armour)
    with at("guard_skill"):
        guard_skill = fighter.usual if entry.guard_skill is None else fighter.skill(entry.guard_skill)
    hits_to_down, hits = entry.hits_to_down or rules.hits_to_down, entry.start.hits
    if hits >= hits_to_down:
        raise InputError(f"with {hits} they are already down: hits_to_down is {hits_to_down}.", "start", "hits")

    steps = {name: rules.step("attribute", points, name) for name, points in attributes.items()}
    skills = {name: fighter.skill(name) for name in fighter.points}
    dodges = rules.guard_from == "skill_or_dexterity" and steps["Dexterity"] > guard_skill.step
    guard = (steps["Dexterity"] if dodges else guard_skill.step) + rules.armour[armour] + entry.guard_modifier
    points = _points(attributes, fighter, rules)
    guarding = f"guard {guard}: {'no' if armour == 'none' else armour} armour {rules.armour[armour]:+}"
    if dodges:
        guarding += f", {RANKS[steps['Dexterity']]} Dexterity"
    elif guard_skill is not fighter.usual:
        guarding += f", {guard_skill}"
    if entry.guard_modifier:
        guarding += f", modifier {entry.guard_modifier:+}"
    lines = [] if conduct.bystander else fighter.lines
    parts = [*lines, guarding, f"Speed {RANKS[steps['Speed']]}"]
    if attributes["Speed"]:
        parts[-1] += f" ({attributes['Speed']:+})"
    if hits_to_down > 1:
        parts.append(f"down at {hits_to_down} hits")
    if hits:
        parts.append(f"starts with {hits} taken")
    figures = {
        "attack": fighter.attack,
        "guard": guard,
        "weapon": fighter.weapon,
        "armour": armour,
        "combat_skill": str(fighter.usual) if fighter.combat_skill or entry.combat_skill else "no skill, Terrible",
        "hits_to_down": hits_to_down,
        "attributes": {name: _attribute_in_words(entry, name, steps[name], attributes[name]) for name in attributes},
        "skills": {name: f"{RANKS[skill.step]} ({skill.points})" for name, skill in skills.items()},
    }
    best_stroke = max((attack.details.steps for attack in conduct.every_attack if can_repeat(attack)), default=0)
    stats = {"hits_left": hits_to_down - hits, "full_hits_left": hits_to_down, "health": steps["Health"]}
    return YarpsSheet(
        entry,
        conduct,
        Numbers(stats | {"attack": fighter.attack, "guard": guard, "best stroke": best_stroke}, {}),
        speed=(attributes["Speed"] if rules.speed_order == "points" else steps["Speed"],),
        points=points,
        description="; ".join(parts),
        figures=figures,
        notes=tuple(_notes(points, steps, rules)),
        scores=steps | {name: skill.step for name, skill in skills.items()},
        card=Card(tuple(lines), guarding, {"Hits": (hits_to_down - hits, hits_to_down)}),
        attack=fighter.attack,
        guard=guard,
        health=steps["Health"],
        hits_to_down=hits_to_down,
        hits=hits,
        attributes=attributes,
        skills=fighter.points,
        combat_skill=fighter.combat_skill,
        skill=fighter.usual.step,
        attack_skills=fighter.skills,
        guard_skill=guard_skill,
        opening=_opening(fighter.attack + best_stroke, guard, hits, rules),
        weapon=fighter.weapon,
        armour=armour,
        mismatches=tuple(fighter.mismatches),
        skipped_by=tuple(_skipped_by(hits_to_down, rules)),
    )
