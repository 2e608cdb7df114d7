"""Checking the names that a scenario's scripts, targets and wards use, once all its combatants are known."""

from collections.abc import Iterable, Sequence

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.combat.conduct import TACTICS, Conduct
from yarps_sim.combat.scripts.checking import OF_EVERYONE, Vocabulary, check_condition, check_script
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.traits.library import Library
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.ruleset import Ruleset


def names_of(groups: Iterable[GroupEntry]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in (group.name, *group.member_names)))


def vocabulary(groups: Sequence[GroupEntry], rules: Ruleset, is_whole: bool = True) -> Vocabulary:
    """The names that scripts may use. Combatants' names are not checked in a file that lacks a side."""
    abilities = [*rules.game.ability_names(rules.rules), *(name for group in groups for name in group.sheet.scores)]
    names = names_of(groups) if is_whole else None
    return Vocabulary(rules.game.mechanics, dict.fromkeys(abilities), names, rules.library.traits)


def _check_named_attacks(trait: Trait, conduct: Conduct) -> None:
    names = [attack.name for attack in conduct.every_attack if attack.name]
    for name in trait.attacks_named:
        if not find(name, names):
            raise unknown("attack", name, names, "traits", trait.name)


def _check_shadowing(trait: Trait, known: Vocabulary) -> None:
    """Refuse a setting or a counter that would shadow a built-in name."""
    for name, _ in trait.counters:
        if name in (*known.mechanics.READABLE, *OF_EVERYONE):
            raise InputError(f"every combatant already has {name}. Give the counter another name.", "counters", name)
    for name, _ in trait.settings:
        for event, script in trait.scripts:
            if name in script.words and name in known.facts(event)[0]:
                problem = f"in `{event}`, {name} already names a value of the attack. Give the setting another name."
                raise InputError(problem, "settings", name)


def _check_group(
    group: GroupEntry, allies: Sequence[GroupEntry], enemies: Sequence[GroupEntry], known: Vocabulary
) -> None:
    conduct = group.sheet.conduct
    for item in conduct.target:
        is_known = item in TACTICS or find(item, names_of(enemies))
        if not is_known and (known.combatants is not None or find(item, names_of(allies))):
            raise unknown("target", item, [*TACTICS, *names_of(enemies)], "target")
    for name in group.sheet.entry.kill_order:
        if not find(name, names_of(enemies)) and (known.combatants is not None or find(name, names_of(allies))):
            raise unknown("enemy", name, names_of(enemies), "kill_order")
    if "sensible" in conduct.target[:-1] and not find("sensible", names_of(enemies)):  # a combatant may have that name
        raise InputError("sensible always finds someone, so it must come last.", "target")
    for key, condition in (("flees", conduct.flees), ("arrives", conduct.arrives)):
        if isinstance(condition, Script):
            with at(key):
                check_condition(condition, known)
    for place, attack in group.sheet.attacks_by_place():
        if attack.when:
            with at(*place, "when"):
                check_condition(attack.when, known)
    for trait in conduct.every_trait:
        if trait not in conduct.traits or not trait.house_rule:
            _check_named_attacks(trait, conduct)
        is_guarding = fold(trait.name) == "guards"
        path = ("guards",) if is_guarding and group.sheet.entry.guards else ("traits", trait.name)
        for name in trait.combatants_named:
            if known.combatants is not None and not find(name, known.combatants):
                raise unknown("combatant", name, known.combatants, *path)
        ward = dict(trait.settings).get("ward") if is_guarding else None
        if isinstance(ward, str) and find(ward, names_of(enemies)) and not find(ward, names_of(allies)):
            raise InputError(f"{ward} is an enemy of {group.name}.", *path, hint="Name an ally to guard.")


def _check_summons(
    group: GroupEntry, allies: Sequence[GroupEntry], enemies: Sequence[GroupEntry], library: Library
) -> None:
    """Refuse to summon one who is there anyway, or an enemy. A trait that everyone has may be meant for either side."""
    for trait in group.sheet.conduct.every_trait:
        callable_groups = [*allies, *enemies] if trait in library.everyone else allies
        for name in trait.summoned:
            if find(name, names_of(one for one in callable_groups if one.sheet.conjured)):
                continue
            if find(name, names_of(callable_groups)):
                problem = f"{name} is in the fight without being summoned."
                raise InputError(problem, "traits", trait.name, hint=f"Make {name} `conjured`.")
            if find(name, names_of(enemies)):
                problem = f"{name} is an enemy of {group.name}."
                raise InputError(problem, "traits", trait.name, hint="Name a conjured ally to summon.")


def _check_defined_traits(groups: Iterable[GroupEntry], library: Library, known: Vocabulary) -> None:
    """Check the traits that the scenario defines, and each ready-made trait that applies one as a condition."""
    had = [trait for group in groups for trait in group.sheet.conduct.every_trait]
    affected = [fold(trait.name) for trait in had if set(map(fold, trait.conditions_applied)) & set(library.defined)]
    for key in dict.fromkeys([*library.defined, *affected]):
        trait = library.traits[key]
        with at("traits", trait.name):
            _check_shadowing(trait, known)
            for event, script in trait.scripts:
                with at(event):
                    check_script(script, known, event, trait)


def _may_name_someone(group: GroupEntry) -> bool:
    conduct = group.sheet.conduct
    has_target = len(conduct.target) > 1 or any(item not in TACTICS for item in conduct.target)
    return has_target or bool(group.sheet.entry.kill_order) or any(conduct.scripts)


def check_names(groups: Sequence[tuple[Parts, GroupEntry]], rules: Ruleset) -> None:
    party = [group for path, group in groups if path[-2] != "foes"]
    foes = [group for path, group in groups if path[-2] == "foes"]
    to_check = [(path, group) for path, group in groups if _may_name_someone(group)]
    if not (to_check or rules.library.defined):
        return
    known = vocabulary([*party, *foes], rules, is_whole=bool(party and foes))
    _check_defined_traits([*party, *foes], rules.library, known)
    for path, group in to_check:
        allies, enemies = (foes, party) if path[-2] == "foes" else (party, foes)
        with at(*path):
            _check_group(group, allies, enemies, known)
            _check_summons(group, allies, enemies, rules.library)
