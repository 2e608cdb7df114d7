"""Reading what `[now]` says of a member's conditions, of his traits' counters, and of his limited attacks."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, fold, get, unknown
from yarps_sim.combat.conduct import Attack, Conduct
from yarps_sim.combat.moment import Ailment
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.validation import as_table, read_whole
from yarps_sim.games.traits.library import Library


def _as_applied(condition: Trait, by: Trait) -> Iterator[tuple[Trait, int]]:
    """The condition with the settings and the turns that each `apply` in a trait gives it, where those are fixed."""
    settings = dict(by.settings)

    def fixed(node: ast.expr) -> object:
        return settings.get(fold(node.id)) if isinstance(node, ast.Name) else getattr(node, "value", None)

    for node in (node for _, script in by.scripts for node in script.nodes):
        match node:
            case ast.Call(ast.Name(function), [_, name, length], keywords) if fold(function) == "apply":
                if fold(str(fixed(name))) == fold(condition.name):
                    handed = {fold(keyword.arg or ""): fixed(keyword.value) for keyword in keywords}
                    numbers = {key: value for key, value in handed.items() if isinstance(value, int | Dice)}
                    turns = turns if isinstance(turns := fixed(length), int) else 1
                    yield replace(condition, settings=tuple((dict(condition.settings) | numbers).items())), turns


def _strength(condition: Trait) -> float:
    first = next((value for _, value in condition.settings if isinstance(value, int | Dice)), 0)
    return first.distribution.mean if isinstance(first, Dice) else first


def as_given_here(condition: Trait, sources: Iterable[Sequence[Trait]]) -> tuple[Trait, int]:
    """The condition at its strongest among the first of these lists of traits that can give it, with its turns."""
    for traits in sources:
        if applied := [one for trait in traits for one in _as_applied(condition, trait)]:
            return max(applied, key=lambda one: (_strength(one[0]), one[1]))
    return condition, 1


def read_conditions(written: object, library: Library, sources: Sequence[Sequence[Trait]]) -> dict[Ailment, int]:
    """Each has its turns left, or a table of `turns` and its settings."""
    if not isinstance(written, dict):
        raise InputError(f"{shown(written)} should give the turns left of each.", syntax="Write { poisoned = 2 }.")
    found = {}
    for name, value in as_table(written).items():
        if fold(name) not in library.traits:
            conditions = [trait.name for trait in library.traits.values() if library.kind_of(trait) == "condition"]
            raise unknown("condition", name, conditions, name)
        with at(name):
            settings = as_table(value) if isinstance(value, dict) else {"turns": value}
            if not (key := find("turns", settings)):
                raise InputError("'turns' is required.")
            turns, condition = settings.pop(key), library.traits[fold(name)]
            if condition.flies or condition.attacks:
                raise InputError(f"{condition.name} gives flight or an attack, which a condition cannot.")
            (condition,) = library.read({name: settings}, as_given_here(condition, sources)[:1])
            if turns is not False and (turns := read_whole(turns, 0, limits.ROUNDS)):
                numbers = tuple((key, one) for key, one in condition.settings if isinstance(one, int | Dice))
                found[Ailment(fold(name), numbers)] = turns
    return found


def _counters_called(name: str, traits: Iterable[Trait]) -> list[tuple[Trait, str]]:
    """A counter goes by its own name, by its trait's, or by both, as in `hero_point.spent`."""
    every = {(trait.name, key): (trait, key) for trait in traits for key, _ in (*trait.counters, *trait.shared)}
    return [one for (trait, key), one in every.items() if find(name, (key, trait, f"{trait}.{key}"))]


def read_counters(written: object, traits: Sequence[Trait]) -> Iterator[tuple[Trait, str, int]]:
    flat: Table = {}
    for name, value in as_table(written).items():
        inner = as_table(value) if isinstance(value, dict) else None
        flat |= {name: value} if inner is None else {f"{name}.{key}": number for key, number in inner.items()}
    for name, value in flat.items():
        meant = _counters_called(name, traits)
        if not meant:
            known = (f"{trait.name}.{key}" for trait in traits for key, _ in (*trait.counters, *trait.shared))
            raise unknown("counter", name, dict.fromkeys(known), name)
        if len(meant) > 1:
            both = " or ".join(f"{trait.name}.{key}" for trait, key in meant)
            raise InputError("they have more than one such counter.", name, hint=f"Write {both}.")
        with at(name):
            yield *meant[0], read_whole(int(value) if isinstance(value, bool) else value, -limits.POOL, limits.POOL)


def as_a_round_starts(trait: Trait) -> Iterator[tuple[str, int]]:
    """The counters to which its `round_start` gives plain numbers. Later in a round they are taken to have those."""
    for statement in trait.on["round_start"].body if "round_start" in trait.on else ():
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(who), name)], ast.Constant(int(number))) if fold(who) == "me":
                if fold(name) in dict(trait.counters):
                    yield trait.stat(fold(name)), int(number)


def limited_attacks(conduct: Conduct, key: str) -> dict[str, Attack]:
    """Those of his attacks that `uses`, or `ready_in`, can name."""
    limited = (one for one in conduct.every_attack if (one.uses is not None if key == "uses" else one.every > 1))
    found: dict[str, Attack] = {}
    for attack in limited:
        found[attack.name if attack.name and attack.name not in found else attack.key] = attack
    return found


def read_limits(given: Table, conduct: Conduct, number: int) -> dict[str, int]:
    """The stats for `uses` and `ready_in`, in the round with that number."""
    stats = {}
    for key, what in (("uses", "attack with `uses`"), ("ready_in", "attack with `every`")):
        with at(key):
            for name, written in as_table(get(given, key, {})).items():
                attacks = limited_attacks(conduct, key)
                attack = attacks[choose(what, name, attacks)]
                with at(name):
                    if key == "uses":
                        stats[f"{attack.key} used"] = (attack.uses or 0) - read_whole(written, 0, attack.uses or 0)
                    elif rounds := read_whole(written, 0, attack.every):
                        stats[f"{attack.key} ready"] = number + rounds
    return stats
