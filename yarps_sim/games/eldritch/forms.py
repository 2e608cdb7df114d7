"""Eldritch's forms on the GM's page."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.combat.magic import BY_AMOUNT, EFFECTS
from yarps_sim.games.eldritch.rules import FORMULAS
from yarps_sim.games.eldritch.sheet.abilities import BASICS, DIE_RANKS, POWER_SOURCES, SHIELD, TIERS, read_abilities
from yarps_sim.games.forms.combatant import WHEN, Forms, conditions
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
from yarps_sim.games.forms.traits import trait_items

DICE = named(f"D{sides}" for sides in DIE_RANKS)
LINK = " > "


def _ability_items(held: Any, around: FormContext) -> Controls:
    if not isinstance(held, dict):  # they cannot be read, so they are shown as they were written
        return [Control(("abilities",), "Abilities", "list", hint="Like: Melee D8 > Axes D4, Endurance D6")]
    basics: Controls = [
        Control(("abilities", name), name, "choice", DICE, "None" if name == "Arcanum" else "D4") for name in BASICS
    ]
    others = [find(name, held) or name for name in around.rules.other_basics]
    for_checks: Controls = [Control(("abilities", name), name, "choice", DICE, "D4") for name in others]
    bought: Controls = [
        Control(("abilities", name), name, "choice", DICE, "None")
        for name in held
        if name not in (*BASICS, *others, LINK.join(SHIELD))
    ]
    known = [LINK.join(path) for path in around.rules.known_paths.values()]
    known += [LINK.join(("Arcanum", source, "Mastery")) for source in POWER_SOURCES]
    parents = [*held, *(name for name in BASICS if name != "Arcanum")]
    known.remove(LINK.join(SHIELD))  # it has a field beside the weapon
    offered = [name for name in known if not find(name, held) and name.rpartition(LINK)[0] in parents]
    add = Control(("abilities",), "Add a specialization or mastery", "add", named(sorted(offered)), gives="D4")
    return [Fieldset("", basics), *bought, add, Fieldset("Abilities for checks", for_checks, folded=True)]


def _chains(held: Table) -> list[str]:
    """Write a form's abilities as chains, dropping those whose parent has been removed."""
    chains = []
    for name in held:
        links = [link.strip() for link in name.split(">")]
        dice = [get(held, LINK.join(links[: tier + 1])) for tier in range(len(links))]
        if all(dice[1:]) and (dice[0] or fold(links[0]) != "arcanum"):
            chains.append(LINK.join(f"{link} {die or 'D4'}" for link, die in zip(links, dice, strict=True)))
    return [chain for chain in chains if not any(other.startswith(chain + LINK) for other in chains)]


def _kind(key: KeyPath, blank: str, around: FormContext) -> Control:
    return Control((*key, "attack_kind"), "Kind of attack", "choice", named(around.rules.pools_against), blank)


def _spell(number: int, spells: list[Table], around: FormContext) -> Fieldset:
    key: KeyPath = ("spells", number)
    spell = spells[number]
    effect = fold(str(get(spell, "effect")))
    items: Controls = [
        Control((*key, "name"), "Called", "text", blank=words(effect)),
        Control((*key, "effect"), "Effect", "choice", named(EFFECTS)),
        Control((*key, "cost"), "Cost", blank=str(around.rules.cost)),
    ]
    # One that its effect does not use is still shown while it has a value, so that it can be emptied.
    if effect == "influence" or get(spell, "upkeep") is not None:
        items.append(Control((*key, "upkeep"), "Upkeep", blank=str(around.rules.upkeep)))
    if effect in BY_AMOUNT or get(spell, "amount") is not None:
        items.append(Control((*key, "amount"), "Amount", blank=str(around.rules.amount)))
    if effect == "restore" or get(spell, "heal_below") is not None:
        shares = [(0.25, "A quarter"), (0.75, "Three quarters"), (1, "Full")]
        items.append(Control((*key, "heal_below"), "Cast below", "choice", shares, "Half", "Of their Toughness"))
    if effect == "harm" or get(spell, "attack_kind") is not None:
        items.append(_kind(key, "Missile", around))
    more: Controls = [
        Control((*key, "source"), "Power source", "choice", named(POWER_SOURCES), "Their best"),
        Control((*key, "targets"), "How many it catches"),
        Control((*key, "when"), "Cast", "choice", conditions(WHEN, get(spell, "when")), "Whenever it helps"),
        Control((*key, "tags"), "Tags", "list", hint="Such as fire, for immunities to read"),
        *trait_items((*key, "traits"), table_at(spell, "traits"), around),
    ]
    if number:
        swapped = [*spells[: number - 1], spell, spells[number - 1], *spells[number + 1 :]]
        more.append(Control(("spells",), f"Prefer it to spell {number}", "button", gives=swapped))
    items.append(Fieldset("More", more, folded=True))
    return Fieldset(f"Spell {number + 1}", items, about=EFFECTS.get(effect, ""), removes=key)


class EldritchForms(Forms):
    hero: ClassVar[Table] = {
        "abilities": ["Melee D6 > Swords D4", "Endurance D6"],
        "weapon": "long sword",
        "armour": "leather",
    }
    monster: ClassVar[Table] = {"attack": "2D6", "hit_points": 15}
    first_hazard: ClassVar[Table] = {"check": "Agility", "against": "moderate", "who": "each", "damage": "2D6"}
    full_rest: ClassVar[Table] = dict.fromkeys(("toughness", "resilience", "spell_points"), "all")
    lists = ("attacks", "spells")
    bestiaries = ("eldritch-bestiary",)
    about_figures = "Weaponry, Evade, Deflect and Dodge are defence pools. They soak up attacks before Toughness does."
    stat_block = "Bog Lurker\nTD: Natural 2d6 (bite) | HP: 18 (6/12) | DR: d4 | BP: d6"

    def game_fieldsets(self, entry: Table, figures: Table, around: FormContext) -> list[Fieldset]:
        rules, attacks, spells = around.rules, tables_at(entry, "attacks"), tables_at(entry, "spells")

        def derived(key: str) -> Control:
            return Control((key,), words(key), blank=str(figures.get(key) or ""))

        armours = [(name, f"{words(name)} ({dice})") for name, dice in rules.armour.items() if name != "none"]
        armour = Control(("armour",), "Armour", "choice", armours, "None", default="none")
        weapon = Control(("weapon",), "Weapon", "choice", named(rules.weapons), "None")
        missile_key = ("missile_attack", "attack") if table_at(entry, "missile_attack") else ("missile_attack",)
        missile = Control(missile_key, "Missile attack", choices=named(rules.weapons), blank="None")
        threat = Control(("attack",), "Threat dice", blank="As below" if attacks else str(figures.get("attack", "")))
        life, active = Control(("hit_points",), "Hit points"), Control(("active",), "Active pool", blank="None")
        phase = Control(("phase",), "Battle phase", "choice", DICE, "By Reflexes")
        abilities = _ability_items(get(entry, "abilities", {}), around)

        has_chains = isinstance(get(entry, "abilities", {}), dict)
        shield = [Control(("abilities", LINK.join(SHIELD)), "Shield", "choice", DICE, "None")] if has_chains else []

        if find("hit_points", entry) or (find("attack", entry) and not find("abilities", entry)):
            first = [Fieldset("", [threat, life, armour, active, phase, missile])]
            later = [Fieldset("Abilities", [*abilities, weapon, *shield], folded=True, is_rare=True)]
            rare: Controls = []
        else:
            first = [Fieldset("", [weapon, *shield, armour, missile]), Fieldset("Abilities", abilities)]
            later, rare = [], [threat, life, active, phase]

        turn: Controls = [
            Control(("attack_name",), "Usual attack's name", "text"),
            _kind((), "As usual", around),
            *self.attacks(entry, around),
            Control(("prefers_missile",), "Shoots even when melee is possible", "switch"),
        ]
        magic: Controls = [_spell(number, spells, around) for number in range(len(spells))]
        magic.append(Control(("spells", len(spells)), "Add a spell", "button", gives={"effect": "harm"}))
        hint = "Their names, the first choice first. The others are not cast in a fight"
        order = Control(("spell_order",), "Casts only", "list", blank="All, in the order above", hint=hint)
        magic += [order] if spells or find("spell_order", entry) else []
        about_magic = "In order of preference. A caster needs Arcanum. A power source under it adds its dice."
        rare += [
            *(derived(pool) for pool in FORMULAS),
            derived("initiative"),
            derived("death_margin"),
            Control(("defend",), "Defends with", "choice", [("tight", "The tightest fit")], "The largest pool"),
            Control(("disarm",), "Tries to disarm", "switch"),
            Control(("abilities",), "Add any other ability", "add", hint="Like: Lore > Herbs", gives="D4"),
        ]
        hurt = [Control(("start", pool), f"{words(pool)} left", blank="Full") for pool in FORMULAS]
        return [
            *first,
            Fieldset("Attacks", turn, folded=not attacks),
            Fieldset("Spells", magic, folded=not spells, about=about_magic),
            *later,
            Fieldset("Starts hurt", hurt, folded=True, about="What is left of each at the start.", is_rare=True),
            Fieldset("Pools and other numbers", rare, folded=True, is_rare=True),
        ]

    def attack(self, key: KeyPath, around: FormContext) -> tuple[Controls, Controls]:
        dice = Control((*key, "attack"), "Dice or weapon", choices=named(around.rules.weapons), blank="The usual")
        return [dice], [_kind(key, "As usual", around)]

    def flees_when(self) -> list[MenuItem]:
        return [("me.toughness <= me.full_toughness // 2", "At half Toughness")]

    def figures(self, figures: Table, points: int) -> list[tuple[str, Any]]:
        shown = [("Threat", figures.get("attack")), ("Power", figures.get("power"))]
        shown += [(words(pool), figures.get(pool)) for pool in ("active", *FORMULAS)]
        return [(label, value) for label, value in [*shown, ("Points", points)] if value]

    def with_defences_apart(self, summary: str) -> tuple[str, list[tuple[str, str]]]:
        if not (found := re.search(r"(?:^|(?<=; ))pools (\d+/\d+/\d+/\d+); ", summary)):
            return summary, []
        return summary.replace(found[0], "", 1), list(zip(map(words, POOLS), found[1].split("/"), strict=True))

    def house_rule(self, name: str, value: Any) -> str:
        if name == "wounds":
            rows = [f"Under {row.below:.0%} of Toughness, threat changes by {row.threat:+}." for row in value]
            return " ".join([*rows, *(["Only the worst counts."] if len(rows) > 1 else [])])
        which = "Any die of a chain or an attack" if "all" in value else f"A {' or '.join(value)} die"
        return f"{which} on its highest face is rolled again, and added. It can be for: all, {', '.join(TIERS)}."

    def check(self, party: Sequence[Table], around: FormContext) -> list[Control]:
        bought = [name for hero in party for name in table_at(hero, "abilities")]
        challenges = [(name, f"{words(name)} ({dice})") for name, dice in around.rules.challenges.items()]
        return [
            Control(
                ("check",), "Check", "choice", named(dict.fromkeys([*BASICS, *around.rules.other_basics, *bought]))
            ),
            Control(("against",), "Challenge", "choice", challenges),
        ]

    def spread_key(self, key: str, value: Any, around: FormContext) -> Any:
        if key == "abilities":
            try:
                dice = read_abilities(value, around.rules.known_paths).dice
            except InputError:
                return value if isinstance(value, list) else [value]
            return {LINK.join(path): f"D{sides}" for path, sides in dice.items()}
        if key == "spell_order" and value == []:
            return False  # which a field can show
        if key == "spells" and isinstance(value, str):
            return [{"effect": effect.strip()} for effect in value.replace(";", ",").split(",")]
        return super().spread_key(key, value, around)

    def gather_key(self, key: str, value: Any) -> Any:
        if key == "abilities" and isinstance(value, dict):
            return _chains(value)
        return super().gather_key(key, value)
