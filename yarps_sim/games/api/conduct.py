"""Reading a combatant's traits and attacks into a `Conduct`, for any game."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.combat.conduct import AREA, MELEE, Attack, Conduct
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.api.entry import AttackEntry, Entry, Limited
from yarps_sim.games.api.validation import read_whole, validate
from yarps_sim.games.traits.library import Library, given_attacks

A = TypeVar("A", bound=AttackEntry)


def traits_of(entry: Entry, library: Library) -> tuple[Trait, ...]:
    """Read a combatant's traits: the house rules that everyone has, and then those in the entry."""
    with at("traits"):
        traits = library.read(entry.traits, library.everyone)
    if entry.guards:
        with at("guards"):
            traits = library.read({"guards": {"ward": entry.guards}}, traits)
    return traits


def check_attacks_a_turn(entries: Sequence[AttackEntry]) -> None:
    if not 0 < sum(entry.times for entry in entries) <= limits.ATTACKS:
        raise InputError(f"a turn has from 1 to {limits.ATTACKS} attacks.")


def attack_entries(written: object, model: type[A], traits: Sequence[Trait]) -> list[A]:
    """Read `attacks`, which is a number of usual attacks or a list, and add the attacks that traits give."""
    with at("attacks"):
        if isinstance(written, dict):
            written = [written]
        if not isinstance(written, list | tuple):
            entries = [validate(model, {"times": read_whole(written, 1, limits.ATTACKS)})]
        elif len(written) > limits.ATTACKS:
            raise InputError(f"a list is limited to {limits.ATTACKS} attacks.")
        else:
            entries = []
            for number, item in enumerate(written, 1):
                with at(str(number)):
                    entries.append(validate(model, item))
        check_attacks_a_turn(entries)
    for trait in traits:
        with at("traits", trait.name):
            entries += [validate(model, attack) for attack in given_attacks(trait)]
    return entries


def _check_carried(trait: Trait) -> None:
    """Refuse a trait that an attack cannot carry. An attack runs only `attack` and `after_attack` scripts."""
    ignored = [f"`{event}` script" for event in trait.on if event not in ("attack", "after_attack")]
    if len(ignored) == len(trait.on):
        raise InputError(f"{trait.name} does nothing on an attack.", hint="Give it to the combatant.")
    ignored += [f"key `{key}`" for key in ("attacks", "flies", "helpless") if getattr(trait, key)]
    if ignored:
        problem = f"an attack cannot carry {trait.name}, whose {ignored[0]} belongs to no one attack."
        raise InputError(problem, hint="Give it to the combatant.")


def limited_attack(entry: Limited, key: str, name: str, reach: str, details: object, library: Library) -> Attack:
    with at("traits"):
        traits = library.read(entry.traits)
        for trait in traits:
            _check_carried(trait)
    attack = Attack(
        key, reach, details, name, targets=entry.targets, when=entry.when, tags=tuple(entry.tags), traits=traits
    )
    if not isinstance(entry, AttackEntry):
        return attack
    if entry.targets and reach != AREA:
        raise InputError("only an area catches several.", "targets", syntax='Give attack_kind = "area", or `times`.')
    return replace(attack, times=entry.times, uses=entry.uses, every=entry.every, instead=entry.instead)


def from_afar(attack: Attack) -> Attack:
    """Refuse a `missile_attack` that is a melee attack."""
    if attack.reach == MELEE:
        raise InputError("a missile_attack cannot be a melee attack.", hint="Put it under `attacks`.")
    return attack


def attack_key(number: int) -> str:
    """Name an attack's dice. The first has no number, so adding attacks does not change its rolls."""
    return f"attack {number + 1}" if number else "attack"


def can_repeat(attack: Attack) -> bool:
    """Whether the attack can be made in every turn."""
    return attack.times > 0 and attack.uses is None and attack.every == 1 and attack.when is None and not attack.instead


def repeatable_turns(conduct: Conduct) -> tuple[list[Attack], list[Attack]]:
    """The attacks that he can make in every turn: in melee, and from afar."""
    close = [attack for attack in conduct.attacks if can_repeat(attack)]
    far = [attack for attack in conduct.every_attack if can_repeat(attack) and attack.reach != MELEE]
    return close, far


def conduct_of(entry: Entry, traits: tuple[Trait, ...], attacks: Sequence[Attack], **fields: Any) -> Conduct:
    """Build a `Conduct` from the keys that every game has. `fields` are its other fields."""
    if entry.conjured and entry.arrives != 1:
        raise InputError("a conjured combatant arrives when conjured.", "arrives", hint="Remove `arrives`.")
    bystander = entry.is_bystander and not any(trait.attacks for trait in traits)
    return Conduct(
        tuple(replace(attack, times=0, uses=0) if bystander else attack for attack in attacks),
        traits=traits,
        target=entry.target or (),
        back=entry.line == "back",
        flies=entry.flies or any(trait.flies for trait in traits),
        arrives=entry.arrives,
        conjured=entry.conjured,
        npc=entry.npc,
        bystander=bystander,
        flees=entry.flees,
        only_if=entry.only_if,
        rolled_count=None if isinstance(entry.count, int) else entry.count,
        **fields,
    )
