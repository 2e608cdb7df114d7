"""Ability trees: basic abilities, specializations under them, and masteries under those."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import as_list, find, fold, one_slip, printable, unknown
from yarps_sim.games.api.validation import as_table
from yarps_sim.games.eldritch.combat.defence import POOLS

AbilityPath = tuple[str, ...]
DIE_RANKS = (4, 6, 8, 10, 12)
TIERS = ("basic", "specialization", "mastery")
BASICS = (
    "Melee",
    "Ranged",
    "Unarmed",
    "Reflexes",
    "Agility",
    "Speed",
    "Endurance",
    "Resistance",
    "Willpower",
    "Arcanum",
)
# No fight reads these, so a tree may also use their names lower down, as in Agility > Climbing.
OTHER_BASICS = (
    "Animal Handling",
    "Climbing",
    "Feats of Strength",
    "Handicraft",
    "Investigation",
    "Perception",
    "Skullduggery",
)
POWER_SOURCES = ("Mystic", "Supernatural", "Primordial", "Psychogenic")
SHIELD, ARCANUM = ("Melee", "Shield"), ("Arcanum",)
ANYWHERE = {"Pugilism": ("Unarmed", "Pugilism"), "Combat Reflexes": ("Reflexes", "Combat Reflexes")}
SPELLINGS = {"arcana": "Arcanum"}  # of basic abilities, as players write them
_LINK = re.compile(r"(.*?)(?:[\s:(]+1?d\s?(\d{1,4})\)?)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _folded(path: AbilityPath) -> AbilityPath:
    return tuple(map(fold, path))


def read_die(value: object) -> int:
    found = re.fullmatch(r"(?:1?d\s?)?(\d\d?)(?:\.0)?", str(value).strip(), re.IGNORECASE)
    if not found or int(found[1]) not in DIE_RANKS:
        raise InputError(f"{shown(value)} is not a die-rank. Allowed: D4, D6, D8, D10, D12.")
    return int(found[1])


def read_links(text: object) -> list[tuple[str, int | None]]:
    """'Melee D8 > Axes' gives (Melee, 8), (Axes, None)."""
    if not isinstance(text, str) or len(text) > 300:
        raise InputError(f"{shown(text)} is not a chain. Write one like 'Melee D8 > Axes D4'.")
    links = []
    for part in re.split(r"-?>|→", " ".join(printable(text).split())):
        link = _LINK.fullmatch(part.strip())
        if not link or not fold(link[1]) or re.search(r"[\d,;+]", link[1]):
            raise InputError(
                f"cannot read {shown(part.strip())} in {shown(text)}. Write each chain like 'Melee D8 > Axes D4'."
            )
        links.append((link[1], read_die(f"D{link[2]}") if link[2] else None))
    first, die = links[0]
    links[0] = SPELLINGS.get(fold(first), first), die
    if len(links) > len(TIERS):
        raise InputError(f"{shown(text)} has more than three tiers.")
    return links


def read_path(text: object) -> AbilityPath:
    links = read_links(text)
    if any(die for _, die in links):
        raise InputError(f"{shown(text)} should name abilities without dice, like 'Melee > Axes > Axe'.")
    return tuple(name for name, _ in links)


def known_paths(chains: Iterable[AbilityPath]) -> dict[AbilityPath, AbilityPath]:
    """Every ability that the rules use, from its folded path to its proper one."""
    paths = [*((name,) for name in BASICS), SHIELD, *ANYWHERE.values(), *((*ARCANUM, s) for s in POWER_SOURCES)]
    known = {_folded(path): path for path in paths}
    for chain in chains:
        for tier in range(1, len(chain) + 1):
            known.setdefault(_folded(chain[:tier]), (*known.get(_folded(chain[: tier - 1]), ()), chain[tier - 1]))
    return known


def _proper(path: AbilityPath, known: Mapping[AbilityPath, AbilityPath]) -> AbilityPath:
    """Give a path in the rules' spelling. Refuse a likely misspelling, which would have no effect."""
    if _folded(path) in known or not path:
        return known.get(_folded(path), ())
    parent, name = _proper(path[:-1], known), path[-1]
    siblings = [other[-1] for other in known.values() if other[:-1] == parent]
    for anywhere in ANYWHERE:
        if fold(anywhere) == fold(name):
            return (*parent, anywhere)
    if any(one_slip(name, other) for other in (*siblings, *ANYWHERE)):
        raise unknown("ability", name, dict.fromkeys([*siblings, *ANYWHERE]))
    if not parent and fold(name) in (*POOLS, "toughness", "resilience"):
        raise InputError(f"{name} is a pool, not an ability. Give it as a number, as in {fold(name)} = 12.")
    for other in known.values():
        alike = fold(other[-1]) == fold(name) or (len(path) < len(other) and one_slip(other[-1], name))
        if alike and (not parent or len(other) == 1 or other[0] == parent[0]):
            raise InputError(f"{shown(' > '.join(path))} is in the wrong place. Did you mean {' > '.join(other)!r}?")
    return (*parent, name)


def _located(name: str, *places: Iterable[AbilityPath]) -> AbilityPath | None:
    """The one path that ends in that name, in the first of the places that has any."""
    for paths in places:
        found = [path for path in paths if fold(path[-1]) == fold(name)]
        if len(found) > 1:
            raise InputError(f"say which is meant: {', '.join(' > '.join(path) for path in found)}.")
        if found:
            return found[0]
    return None


def ability_called(name: str, known: Mapping[AbilityPath, AbilityPath], other_basics: Sequence[str]) -> AbilityPath:
    """Resolve an ability's name or path, as a rule writes it. An unknown first name is an error."""
    path = read_path(name)
    if _folded(path[:1]) in known:
        return _proper(path, known)
    start = _located(path[0], known.values())
    if start is None and (basic := find(path[0], other_basics)):
        return (basic, *path[1:])
    if start is None:
        names = [known_path[-1] for known_path in sorted(known.values(), key=len)]
        error = unknown("ability", path[0], dict.fromkeys([*other_basics, *names]))
        error.syntax = f'To add one, write under [rules]: extra_abilities = ["{path[0]}"].'
        raise error
    return _proper((*start, *path[1:]), known)


def priced_as(path: AbilityPath) -> AbilityPath:
    """The key under which an ability's special prices are kept."""
    return _folded(ANYWHERE.get(path[-1], path))


@dataclass(frozen=True)
class Abilities:
    dice: Mapping[AbilityPath, int]  # as written

    @cached_property
    def _by_fold(self) -> dict[AbilityPath, int]:
        return {_folded(path): die for path, die in self.dice.items()}

    def die(self, *path: str) -> int:
        """A basic ability left out is D4, but for Arcanum. Anything else absent counts 0."""
        folded = _folded(path)
        return self._by_fold.get(folded, DIE_RANKS[0] if len(folded) == 1 and folded != ("arcanum",) else 0)

    def chain(self, path: AbilityPath) -> list[int]:
        """The dice that the combatant has along a path."""
        return [die for tier in range(1, len(path) + 1) if (die := self.die(*path[:tier]))]

    def under(self, *path: str) -> Iterator[tuple[AbilityPath, int]]:
        return ((other, die) for other, die in self.dice.items() if other[: len(path)] == path and other != path)

    def _below(self, path: AbilityPath) -> list[int]:
        branch, depth = _folded(path), len(path)
        return [die for other, die in self._by_fold.items() if len(other) > depth and other[:depth] == branch]

    def tree(self, *path: str) -> int:
        return self.die(*path) + sum(self._below(path))

    def best_under(self, *path: str) -> int:
        return max(self._below(path), default=0)

    def anywhere(self, name: str) -> int:
        return max([die for path, die in self.dice.items() if path[-1] == name], default=0)

    def not_played(self, named: Iterable[AbilityPath], branches: Iterable[AbilityPath]) -> tuple[str, ...]:
        """The abilities that no rule reads, other than those for checks. Children of a listed one are left out."""
        read = {priced_as(path)[:tier] for path in named for tier in range(1, len(path) + 1)}
        read_under = set(map(_folded, branches))

        def counts(path: AbilityPath) -> bool:
            if any(find(name, OTHER_BASICS) for name in path):
                return True
            return priced_as(path) in read or any(_folded(path[:tier]) in read_under for tier in range(1, len(path)))

        idle = [path for path in self.dice if not counts(path)]
        return tuple(" > ".join(path) for path in idle if path[:-1] not in idle)

    def written(self) -> list[str]:
        ends = [path for path in self.dice if not any(self.under(*path))]
        return [" > ".join(f"{path[i]} D{self.die(*path[: i + 1])}" for i in range(len(path))) for path in ends]


def _same(path: AbilityPath, dice: Mapping[AbilityPath, int]) -> AbilityPath:
    """Give a path in the spelling that the combatant's abilities already use."""
    return next((other for other in dice if _folded(other) == _folded(path)), None) or (
        (*_same(path[:-1], dice), path[-1]) if len(path) > 1 else path
    )


def _edit(dice: dict[AbilityPath, int], name: str, value: object, known: Mapping[AbilityPath, AbilityPath]) -> None:
    """Change one ability's die. A bare name is looked up in the combatant's tree, and then in the rules."""
    path = read_path(name)
    if len(path) == 1 and _folded(path) not in known:
        path = _located(name, dice, known.values()) or path
    path = _same(_proper(path, known), dice)
    if fold(str(value)) in ("none", "0"):
        for other in [other for other in dice if other[: len(path)] == path]:
            del dice[other]
    else:
        dice[path] = read_die(value)


def read_abilities(written: object, known: Mapping[AbilityPath, AbilityPath]) -> Abilities:
    """Read a list of chains. A table in the list changes single abilities in the chains before it."""
    dice: dict[AbilityPath, int] = {}
    items = as_list(written)
    chains = [part for item in items for part in (re.split(r"[;,\n]", item) if isinstance(item, str) else [item])]
    if len(chains) > 200:
        raise InputError("a combatant is limited to 200 chains.")
    for item in chains:
        if isinstance(item, dict) and len(item) <= 200:
            for name, value in as_table(item).items():
                with at(name):
                    _edit(dice, name, value, known)
        elif not isinstance(item, str) or item.strip():
            links = read_links(item)
            if links[-1][1] is None:
                raise InputError(f"{shown(item)} gives no die for {links[-1][0]}.")
            for tier, (_, die) in enumerate(links, 1):
                path = _same(_proper(tuple(name for name, _ in links[:tier]), known), dice)
                if die and dice.setdefault(path, die) != die:
                    raise InputError(f"{' > '.join(path)} is given as both D{dice[path]} and D{die}.")
    abilities = Abilities(dice)
    for path in dice:
        if len(path) > 1 and not abilities.die(*path[:-1]):
            raise InputError(f"{' > '.join(path)} needs a die for {path[-2]} too.")
    return abilities
