"""A YARPS combatant, from what a file says to his attack, guard and points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, get, one_slip, printable, unknown
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.plan import MELEE, MISSILE, REACHES, Attack, Numbers
from yarps_sim.games.api.conduct import (
    attack_entries,
    attack_key,
    can_repeat,
    conduct_of,
    from_afar,
    limited_attack,
    traits_of,
)
from yarps_sim.games.api.entry import AttackEntry, Entry, Removable, read_entry
from yarps_sim.games.api.game import unknown_weapon
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.api.sheet import Card, Sheet, limits_in_words
from yarps_sim.games.api.validation import Model, Named, Text, validate, whole
from yarps_sim.games.traits.script_analysis import changes, least, setting_of
from yarps_sim.games.yarps.combat.mechanics import Stroke
from yarps_sim.games.yarps.ranks import ATTRIBUTES, FAIR, RANKS, STANDING, STATIONS
from yarps_sim.games.yarps.rules import COMBAT_SKILL, Steps, YarpsRules
from yarps_sim.stats.phrases import listed


class Start(Model):
    hits: Annotated[int, whole(0, 99)] = 0


class YarpsAttack(AttackEntry):
    weapon: Text | None = None
    combat_skill: Any = None
    attack_modifier: Steps = 0


class YarpsEntry(Entry):
    attributes: Annotated[Table, Named] = {}  # noqa: RUF012
    skills: Annotated[Table, Named] = {}  # noqa: RUF012
    combat_skill: Any = None
    guard_skill: Any = None
    weapon: Text = "unarmed"
    attacks: Any = 1
    missile_attack: Annotated[Any, Removable] = None
    armour: Text = "none"
    attack_modifier: Steps = 0
    guard_modifier: Steps = 0
    hits_to_down: Annotated[int, whole(1, 100)] | None = None
    start: Start = {}  # type: ignore[assignment]  # noqa: RUF012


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
            kind, points, names = "skill", self.skills[skill], _priced_as(skill, self.combat_skill)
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
        yield from super().slips(name, meeting)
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
    return rules.clamped(attack), guard


class _Training:
    """One combatant's skills, and the attacks that he makes with them."""

    def __init__(self, entry: YarpsEntry, rules: YarpsRules) -> None:
        self.entry, self.rules = entry, rules
        names = [printable(name) for name in entry.skills]
        self.weapon = self.weapon_called(entry.weapon)
        written = self.skill_for(self.weapon) if entry.combat_skill is None else entry.combat_skill
        with at("combat_skill"):
            chosen = _fights_with(written, names)
        self.combat_skill = chosen if chosen in names else None
        self.points = _skills(entry.skills, self.combat_skill, rules)
        self.usual = self.skill(chosen)
        self.attack = self.usual.step + rules.weapons[self.weapon] + entry.attack_modifier
        self.skills: dict[str, Skill] = {}
        self.lines: list[str] = []
        self.mismatches: list[str] = []

    def skill_for(self, weapon: str) -> str | None:
        """His best among the weapon's skills."""
        fitting = {name: value for name, value in self.entry.skills.items() if self.rules.is_skill_of(weapon, name)}
        if len(fitting) < 2:
            return next(map(printable, fitting), None)
        points = _skills(fitting, None, self.rules)
        return max(sorted(points), key=lambda name: (self.rules.step("skill", points[name], name), points[name]))

    def _note_mismatch(self, weapon: str, skill: Skill) -> None:
        """Nothing is known of a weapon without skills, such as one of the user's own."""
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
        priced_as = _priced_as(name, self.combat_skill) if name else [COMBAT_SKILL]
        points = self.points[name] if name else self.rules.points("skill", chosen, COMBAT_SKILL)
        step = self.rules.step("skill", points, *priced_as)
        return Skill(name, step, points, points - self.rules.prices("skill", *priced_as)[step])

    def weapon_called(self, written: str) -> str:
        if (weapon := find(written, self.rules.weapons)) is None:
            raise unknown_weapon(written, self.rules.weapons, "1")
        return weapon

    def stroke(self, own: YarpsAttack, key: str) -> Attack:
        rules, weapon = self.rules, self.weapon_called(own.weapon) if own.weapon else self.weapon
        written = own.combat_skill
        if written is None and weapon != self.weapon:
            written = self.skill_for(weapon)
        with at("combat_skill"):
            self.skills[key] = skill = self.usual if written is None else self.skill(written)
        self._note_mismatch(weapon, skill)
        reach = MISSILE if key == "missile" or find(weapon, rules.missile_weapons) else MELEE
        with at("attack_kind"):
            reach = choose("kind of attack", own.attack_kind or reach, REACHES)
        modifier = self.entry.attack_modifier + own.attack_modifier
        step = skill.step + rules.weapons[weapon] + modifier
        attack = limited_attack(own, key, own.name or weapon, reach, Stroke(step - self.attack), rules.library)
        words = [f"{'from afar' if key == 'missile' else own.name or 'attack'} {step}"]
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


def _points(attributes: dict[str, int], training: _Training, rules: YarpsRules) -> int:
    refund = -sum(points for points in attributes.values() if points < 0)
    spent = sum(max(points, 0) for points in attributes.values()) + sum(training.points.values())
    if not training.combat_skill:
        spent += training.usual.points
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
    attributes, training = _attributes(entry.attributes, rules), _Training(entry, rules)
    traits, attacks = traits_of(entry, rules.library), []
    for number, own in enumerate(attack_entries(entry.attacks, YarpsAttack, traits)):
        with at("attacks", str(number + 1)):
            attacks.append(training.stroke(own, attack_key(number)))
    missile = None if entry.missile_attack is None else training.missile(entry.missile_attack)
    conduct = conduct_of(entry, traits, attacks, missile=missile)
    with at("armour"):
        armour = choose("armour", entry.armour, rules.armour)
    with at("guard_skill"):
        guard_skill = training.usual if entry.guard_skill is None else training.skill(entry.guard_skill)
    hits_to_down, hits = entry.hits_to_down or rules.hits_to_down, entry.start.hits
    if hits >= hits_to_down:
        raise InputError(f"with {hits} he is already down: hits_to_down is {hits_to_down}.", "start", "hits")

    steps = {name: rules.step("attribute", points, name) for name, points in attributes.items()}
    skills = {name: training.skill(name) for name in training.points}
    dodges = rules.guard_from == "skill_or_dexterity" and steps["Dexterity"] > guard_skill.step
    guard = (steps["Dexterity"] if dodges else guard_skill.step) + rules.armour[armour] + entry.guard_modifier
    points = _points(attributes, training, rules)
    guarding = f"guard {guard}: {'no' if armour == 'none' else armour} armour {rules.armour[armour]:+}"
    if dodges:
        guarding += f", {RANKS[steps['Dexterity']]} Dexterity"
    elif guard_skill is not training.usual:
        guarding += f", {guard_skill}"
    if entry.guard_modifier:
        guarding += f", modifier {entry.guard_modifier:+}"
    parts = [*training.lines, guarding, f"Speed {RANKS[steps['Speed']]}"]
    if attributes["Speed"]:
        parts[-1] += f" ({attributes['Speed']:+})"
    if hits_to_down > 1:
        parts.append(f"down at {hits_to_down} hits")
    if hits:
        parts.append(f"starts with {hits} taken")
    figures = {
        "attack": training.attack,
        "guard": guard,
        "weapon": training.weapon,
        "armour": armour,
        "combat_skill": str(training.usual) if training.combat_skill or entry.combat_skill else "no skill, Terrible",
        "hits_to_down": hits_to_down,
        "attributes": {name: _attribute_in_words(entry, name, steps[name], attributes[name]) for name in attributes},
        "skills": {name: f"{RANKS[skill.step]} ({skill.points})" for name, skill in skills.items()},
    }
    best_stroke = max((attack.details.steps for attack in conduct.every_attack if can_repeat(attack)), default=0)
    stats = {"hits_left": hits_to_down - hits, "full_hits_left": hits_to_down, "health": steps["Health"]}
    return YarpsSheet(
        entry,
        conduct,
        Numbers(stats | {"attack": training.attack, "guard": guard, "best stroke": best_stroke}, {}),
        speed=(attributes["Speed"] if rules.speed_order == "points" else steps["Speed"],),
        points=points,
        description="; ".join(parts),
        figures=figures,
        notes=tuple(_notes(points, steps, rules)),
        scores=steps | {name: skill.step for name, skill in skills.items()},
        card=Card(tuple(training.lines), guarding, {"Hits": (hits_to_down - hits, hits_to_down)}),
        attack=training.attack,
        guard=guard,
        health=steps["Health"],
        hits_to_down=hits_to_down,
        hits=hits,
        attributes=attributes,
        skills=training.points,
        combat_skill=training.combat_skill,
        skill=training.usual.step,
        attack_skills=training.skills,
        guard_skill=guard_skill,
        opening=_opening(training.attack + best_stroke, guard, hits, rules),
        weapon=training.weapon,
        armour=armour,
        mismatches=tuple(training.mismatches),
        skipped_by=tuple(_skipped_by(hits_to_down, rules)),
    )
