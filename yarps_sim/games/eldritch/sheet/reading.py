"""Reading an Eldritch entry into a sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import choose, find, unknown
from yarps_sim.combat.conduct import MELEE, Attack
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import Numbers
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.games.api.conduct import attack_entries, check_attacks_a_turn, conduct_of, traits_of
from yarps_sim.games.api.entry import read_entry
from yarps_sim.games.api.sheet import Card
from yarps_sim.games.api.validation import read_fight_dice, remembered
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.combat.kit import ARMED, EldritchKit, Spell, spell_labels
from yarps_sim.games.eldritch.rules import FORMULAS, PLAIN_WEAPON, WEAPONS, EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import BASICS, Abilities, read_abilities
from yarps_sim.games.eldritch.sheet.attacks import Arm, Armoury, EldritchAttack, bonuses, with_bonus
from yarps_sim.games.eldritch.sheet.chains import basic_die, skipping_options
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.description import attack_lines, card_boxes, further_words, main_words, spell_line
from yarps_sim.games.eldritch.sheet.entry import EldritchEntry
from yarps_sim.games.eldritch.sheet.pools import points_of, pools_of, reserves_of, with_scaled_hit_points

SIX_POOLS = (*POOLS, "toughness", "resilience")


_trees: dict[object, Abilities] = {}


def _abilities(written: object, rules: EldritchRules) -> Abilities:
    with at("abilities"):
        return remembered(_trees, (repr(written), rules.chains), lambda: read_abilities(written, rules.known_paths))


def _armour(written: object, rules: EldritchRules) -> tuple[Dice, str]:
    with at("armour"):
        if isinstance(written, str) and (name := find(written, rules.armour)):
            dice = with_bonus(rules.armour[name], rules.armour_bonus)
            return dice, "no armour" if name == "none" and dice == NO_DICE else f"{name} {dice}"
        if isinstance(written, str) and not any(letter.isdigit() for letter in written) and len(written) > 3:
            raise unknown("armour", written, [*rules.armour, "any dice"])
        dice = read_fight_dice(written)
        if dice.bounds[1] < 0:
            raise InputError(f"{dice.text!r} is always below 0, so it would have no effect.")
        dice = with_bonus(dice, rules.armour_bonus)
        return dice, f"armour {dice}"


def _check_life(entry: EldritchEntry, abilities: Abilities, armoury: Armoury) -> None:
    """Refuse a monster without hit points, who would otherwise be played as a character with four pools."""
    is_stat_block = entry.attack or not (entry.weapon or armoury.has_weapon)
    has_abilities = any(not find(path[0], armoury.rules.other_basics) for path in abilities.dice)
    if is_stat_block and not (entry.hit_points or entry.toughness or has_abilities):
        raise InputError(
            f"this combatant has {'' if entry.is_bystander else 'an attack, but '}no hit points.",
            "hit_points",
            hint="For a monster, add them. For a character, add abilities or toughness.",
            syntax="Write a line like hit_points = 20.",
        )


def skipping_rules(entry: EldritchEntry, weapon: str | None, armoury: Armoury) -> Iterator[str]:
    """Warnings of the changed rules that cannot affect numbers which the entry gives directly."""
    rules, given = armoury.rules, entry.given()
    on_dice = [hook.rule for hook in armoury.hooks if hook.point == "die"] if armoury.has_bare_dice else []
    for rule in on_dice:
        if rule != "explode":
            yield f"`{rule}` skips the attack dice of {{}}, which are written out and have no tiers."
        elif not rules.all_explode:
            yield '`explode` skips the attack dice of {}, which have no tiers. `explode = "all"` reaches them too.'
    for pool, formula in rules.pools.items():
        if "".join(formula.split()) == "".join(FORMULAS[pool].split()) or (pool == "spell_points" and not entry.spells):
            continue
        by_hit_points = pool in POOLS or (pool == "resilience" and rules.monster_resilience == "hit_points")
        if pool in given or (entry.hit_points and by_hit_points):
            yield f"`pools.{pool}` skips {{}}, for whom that pool does not come from abilities."
    if rules.active_pool_scale != 1 and any(given.get(pool) for pool in (*POOLS, "active")):
        yield "`active_pool_scale` skips the pools of {} that are written as numbers."
    if entry.death_margin is not None and rules.death_margin != EldritchRules.model_fields["death_margin"].default:
        yield "The rule `death_margin` skips {}, for whom another number is given."
    if entry.attack and weapon in WEAPONS and rules.weapons[weapon].harm != (PLAIN_WEAPON | WEAPONS[weapon])["harm"]:
        yield f"`weapons.{weapon}.harm` skips {{}}, whose `attack` is the whole threat."


def _usual_arm(entry: EldritchEntry, weapon: str | None, armoury: Armoury) -> Arm | None:
    if entry.attack:
        arm = armoury.bare_dice(entry.attack, weapon or "", armoury.rules.weapons[weapon].kind if weapon else MELEE)
    elif weapon:
        arm = armoury.weapon(weapon)
    elif entry.is_bystander:
        arm = armoury.bare_dice(NO_DICE, "", MELEE)  # it is never made
    else:
        return None
    return replace(arm, name=entry.attack_name or arm.name, kind=entry.attack_kind or arm.kind)


def _as_missile(attack: EldritchAttack, missile: EldritchAttack) -> EldritchAttack:
    """Give a usual attack the missile's traits and limits, except for those that it sets itself."""
    if attack.attack is not None or attack.weapon:
        return attack
    keys = missile.model_fields_set - attack.model_fields_set - {"attack", "weapon"}
    return attack.model_copy(
        update={key: getattr(missile, key) for key in keys} | {"times": attack.times * missile.times}
    )


def _attacks(
    entry: EldritchEntry, weapon: str | None, traits: Sequence[Trait], armoury: Armoury
) -> tuple[list[Attack], Attack | None]:
    """Read the attacks of a turn, and the missile attack for when melee is not possible."""
    entries = attack_entries(entry.attacks, EldritchAttack, traits)
    if not entry.prefers_missile:
        attacks = armoury.attacks(entries, _usual_arm(entry, weapon, armoury), None if weapon == "unarmed" else weapon)
        return attacks, None if entry.missile_attack is None else armoury.missile(entry.missile_attack)
    if entry.missile_attack is None:
        raise InputError("there is no missile_attack to prefer.", "prefers_missile")
    missile, arm = armoury.missile_arm(entry.missile_attack)
    entries = [_as_missile(attack, missile) for attack in entries]
    with at("missile_attack", "times"):
        check_attacks_a_turn(entries)
    return armoury.attacks(entries, arm, None), None


def _scores(abilities: Abilities, rules: EldritchRules) -> dict[str, int]:
    written = {path[-1]: die for path, die in abilities.dice.items()}
    unwritten = [name for name in rules.other_basics if not find(name, written)]
    return {name: abilities.die(name) for name in (*BASICS, *unwritten)} | written


def read_spell_order(written: Sequence[str] | None, spells: Sequence[Spell]) -> tuple[int, ...]:
    if written is None:
        return tuple(range(len(spells)))
    labels = spell_labels(spells)
    return tuple(labels.index(choose("spell", name, labels)) for name in written)


def read_sheet(written: object, rules: EldritchRules, hooks: Sequence[Hook]) -> EldritchSheet:
    unscaled = read_entry(EldritchEntry, written)
    entry = with_scaled_hit_points(unscaled, rules.hit_points_scale)
    abilities = _abilities(entry.abilities, rules)
    armoury, traits = Armoury(abilities, rules, hooks), traits_of(entry, rules.library)
    name = armoury.weapon_name(entry.weapon) if entry.weapon else None
    weapon = rules.weapons[name] if name else None
    if entry.disarm and not weapon:
        raise InputError("disarming needs a weapon.", "disarm")
    attacks, missile = _attacks(entry, name, traits, armoury)
    swings = sum(attack.times for attack in attacks if attack.details.needs == ARMED)
    power, spells = armoury.spells(entry.spells)
    with at("spell_order"):
        spell_order = read_spell_order(entry.spell_order, spells)
    conduct = conduct_of(
        entry,
        traits,
        attacks,
        missile=missile,
        special_attacks=tuple(spell.attack for spell in spells),
        rolled_life=entry.hit_points if isinstance(entry.hit_points, Dice) else None,
        details=EldritchKit(spells, entry.disarm, entry.defend),
    )
    armour, wearing = _armour(entry.armour, rules)
    if rules.needs_hit_points:
        _check_life(entry, abilities, armoury)
    full, start = reserves_of(entry, pools_of(abilities, weapon, rules), rules)
    death_margin = entry.death_margin
    if death_margin is None:
        death_margin = 0 if entry.hit_points else rules.death_formula.value(abilities)
    phase, initiative = entry.phase or abilities.die("Reflexes"), entry.initiative
    if initiative is None:
        initiative = bonuses(abilities, weapon, rules)[1] if weapon else 0

    lines = attack_lines(conduct, armoury)
    parts = [*main_words(entry, lines, full, start), wearing, *further_words(entry, spells, armoury.powers)]
    figures = {
        "attack": str(armoury.dice["attack"]),
        "attack_kind": armoury.kinds["attack"],
        "attacks": sum(attack.times for attack in attacks),
        "weapon": name,
        "armour": str(armour),
        **{pool: full[pool] for pool in SIX_POOLS},
        **({"active": full["active"]} if full["active"] else {}),
        "death_margin": death_margin,
        "phase": f"D{phase}",
        "initiative": initiative,
        "abilities": abilities.written(),
        "power": str(power) if spells else None,
        "spell_points": full["spell_points"] if spells else None,
        "spells": [spell_line(spell) for spell in spells],
        "start": start,
    }
    on_card = (*lines, *(f"{spell_line(spell)}, power {armoury.powers[spell.power]}" for spell in spells))
    defence = f"{wearing}; roll {conduct.rolled_life} for hit points" if conduct.rolled_life else wearing
    may_be_monster = entry.attack and not (entry.hit_points or entry.toughness)
    return EldritchSheet(
        unscaled,
        conduct,
        Numbers({}, armoury.dice),
        speed=(phase + initiative,) if rules.initiative_bonus == "added" else (phase, initiative),
        points=points_of(abilities, rules),
        description="; ".join(parts),
        figures=figures,
        notes=("no hit_points, so a character, whose abilities give their pools",) if may_be_monster else (),
        idle=abilities.not_played(*rules.played),
        skipped_by=(*skipping_rules(entry, name, armoury), *skipping_options(traits, conduct, armoury.arms["attack"])),
        scores={"basic_die": basic_die(armoury.arms["attack"])} | _scores(abilities, rules),
        card=Card(on_card, defence, card_boxes(full, start, casts=bool(spells))),
        abilities=abilities,
        full=full,
        start=start,
        death_margin=death_margin,
        monster=bool(entry.hit_points),
        phase=phase,
        weapon=name,
        unarmed=armoury.unarmed(swings) if swings else None,
        armour=armour,
        power=power,
        powers=armoury.powers,
        arms=armoury.arms,
        spell_order=spell_order,
    )
