"""An Eldritch combatant in words, for summaries and cards."""

from collections.abc import Iterator, Sequence

from yarps_sim.combat.conduct import Attack, Conduct
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.sheet import limits_in_words
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL, POOLS
from yarps_sim.games.eldritch.combat.kit import HALF, Spell
from yarps_sim.games.eldritch.sheet.attacks import Armoury
from yarps_sim.games.eldritch.sheet.entry import EldritchEntry


def attack_lines(conduct: Conduct, armoury: Armoury) -> list[str]:
    def line(attack: Attack) -> str:
        words = armoury.words[attack.key]
        return f"{attack.name} {words}" if attack.name and f": {attack.name}," not in words else words

    lines = [] if conduct.bystander else [line(attack) for attack in conduct.attacks]
    return [*lines, f"from afar {line(conduct.missile)}"] if conduct.missile else lines


def main_words(entry: EldritchEntry, attacks: list[str], full: dict[str, int], start: dict[str, int]) -> list[str]:
    opening, parts = full | start, [f"attack {attacks[0]}", *attacks[1:]] if attacks else []
    if any(full[pool] for pool in POOLS):
        parts.append(f"pools {'/'.join(str(opening[pool]) for pool in POOLS)}")
    if full["active"]:
        parts.append(f"active {opening['active']}")
    life = f"{start['toughness']} of {full['toughness']}" if "toughness" in start else str(full["toughness"])
    if isinstance(entry.hit_points, Dice):
        life = str(entry.hit_points)
    if not entry.hit_points:
        return [*parts, f"Toughness {life}"]
    return [*parts, "1 hit point" if life == "1" else f"{life} hit points"]


def spell_line(spell: Spell) -> str:
    below = "" if spell.heal_below == HALF else f" under {float(spell.heal_below):.0%}"
    return f"{spell.attack.name} ({spell.effect}{below}, cost {spell.cost}){limits_in_words(spell.attack)}"


def further_words(entry: EldritchEntry, spells: Sequence[Spell], powers: dict[str, Dice]) -> Iterator[str]:
    for key, power in powers.items():
        yield f"casts {', '.join(spell.attack.name for spell in spells if spell.power == key)} at {power}"
    if spells and entry.spell_order is not None:
        yield f"in a fight casts {', or else '.join(entry.spell_order) or 'nothing'}"
    if entry.disarm:
        yield "disarms"
    if entry.defend != "largest":
        yield f"defends {entry.defend}"


def card_boxes(full: dict[str, int], start: dict[str, int], casts: bool) -> dict[str, tuple[int, int]]:
    pools, opening = [*EVERY_POOL, "toughness", "resilience"], full | start
    if casts:
        pools.append("spell_points")
    return {pool.replace("_", " ").capitalize(): (opening[pool], full[pool]) for pool in pools if full[pool]}
