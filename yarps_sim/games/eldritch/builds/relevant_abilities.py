"""Which abilities can count in a combatant's fights, under whatever formulas the rules give the pools."""

from collections.abc import Iterator, Sequence
from typing import cast

from yarps_sim.base.names import fold
from yarps_sim.games.api.sheet import words_read
from yarps_sim.games.eldritch.rules import FORMULAS, EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import (
    ANYWHERE,
    ARCANUM,
    POWER_SOURCES,
    SHIELD,
    TIERS,
    Abilities,
    AbilityPath,
)
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.entry import EldritchEntry
from yarps_sim.games.eldritch.sheet.formulas import Formula

ALWAYS = (("Reflexes",),)  # for the turn order, whatever the formulas
SOURCES = tuple((*ARCANUM, name) for name in POWER_SOURCES)


def bought_parent(path: AbilityPath) -> AbilityPath | None:
    """The parent that must be bought first, if any. Everybody has D4 in a basic ability for free."""
    parent = path[:-1]
    return parent if parent and not Abilities({}).die(*parent) else None


def _with_parents(path: AbilityPath) -> list[AbilityPath]:
    parent = bought_parent(path)
    return [*_with_parents(parent), path] if parent else [path]


class RelevantAbilities:
    """The abilities that count for one sheet. Known `enemies` add those that their spells and traits use."""

    def __init__(self, sheet: EldritchSheet, rules: EldritchRules, enemies: Sequence[EldritchSheet] = ()) -> None:
        words = words_read([sheet, *enemies])
        self.scripted = [path for path in rules.known_paths.values() if fold(path[-1]) in words]
        self.abilities, self.rules = sheet.abilities, rules
        idle = {"resilience": not any(enemy.spells for enemy in enemies), "spell_points": not sheet.spells}
        self.formulas = {
            pool: formula
            for pool, formula in rules.formulas.items()
            if not idle.get(pool) or fold(pool) in words or fold(f"full_{pool}") in words
        }
        self.branches = list(dict.fromkeys(path for formula in self.formulas.values() for path in formula.branches))
        self.chains = _chains_rolled(sheet, rules, enemies)
        self.sources = self._sources(sheet)
        paths = [link for path in self._named() for link in _with_parents(path)]
        self.paths = list(dict.fromkeys(paths))  # those that count each in its own way, parents first

    def _sources(self, sheet: EldritchSheet) -> dict[AbilityPath, list[AbilityPath]]:
        """The power sources that his spells might roll, each with the others that would do the same at its prices."""
        if not sheet.spells:
            return {}
        named = {spell.source for spell in cast(EldritchEntry, sheet.entry).spells}
        sources: dict[AbilityPath, list[AbilityPath]] = {
            source: [] for source in SOURCES if self.abilities.die(*source) or source[-1] in named
        }
        if None not in named:
            return sources

        def prices(source: AbilityPath) -> list[list[int]]:
            return [self.rules.prices(path) for path in (source, *self._under(source))]

        for source in [source for source in SOURCES if source not in sources]:
            if alike := [other for other in sources if prices(other) == prices(source)]:
                sources[alike[0]].append(source)
            else:
                sources[source] = []
        return sources

    def alike(self, path: AbilityPath) -> list[AbilityPath]:
        """The abilities that this one stands for, such as the masteries of other power sources."""
        others = self.sources.get(path[:2], [])
        return others if len(path) == 2 else [mastery for other in others for mastery in _a_child(other)]

    def _named(self) -> Iterator[AbilityPath]:
        rules = self.rules
        for chain in self.chains:
            yield from chain
        for formula in self.formulas.values():
            for path in formula.abilities:
                anywhere = (held for held in self.abilities.dice if held[-1] == path[-1] and held[-1] in ANYWHERE)
                yield next(anywhere, path)
            for branch in formula.branches:
                if len(branch) > 1 or not self._under(branch) or _picks_the_best(formula):
                    yield from self._under(branch) or _a_child(branch)
        yield from ALWAYS
        yield from rules.death_formula.abilities
        yield from self.scripted
        if rules.deflect_needs_shield:
            yield SHIELD
        for source in self.sources:
            yield from self._under(source)

    def _under(self, branch: AbilityPath) -> list[AbilityPath]:
        """The abilities under a branch. The rules name no mastery of a power source, so one is made up."""
        masteries = [path for source in SOURCES if not any(self.abilities.under(*source)) for path in _a_child(source)]
        paths = dict.fromkeys([*self.abilities.dice, *self.rules.known_paths.values(), *masteries])
        return sorted((path for path in paths if path[: len(branch)] == branch and path != branch), key=len)

    def spare(self, branch: AbilityPath) -> list[AbilityPath]:
        """The abilities that only add to a branch's total, such as another weapon's. Parents come first."""
        return [path for path in self._under(branch) if path not in self.paths]

    def may_hurt(self, path: AbilityPath) -> bool:
        """Whether a changed formula might lower a pool when this ability is raised."""
        return any(
            path[-1] in (named[-1] for named in formula.abilities)
            or any(path[: len(branch)] == branch for branch in formula.branches)
            for pool, formula in self.formulas.items()
            if formula.text != FORMULAS[pool] and any(sign in formula.text for sign in "-−–/")
        )


def _chains_rolled(
    sheet: EldritchSheet, rules: EldritchRules, enemies: Sequence[EldritchSheet]
) -> list[list[AbilityPath]]:
    """The abilities in the chain of each weapon that he may use, starting with the one in his hand."""
    may_be_disarmed = any(enemy.kit.disarms for enemy in enemies)
    chains = [rules.weapons[sheet.weapon].chain] if sheet.weapon else []
    chains += [arm.path for key, arm in sheet.arms.items() if arm.path and (key != "unarmed" or may_be_disarmed)]
    return [
        [rules.known_paths[tuple(map(fold, chain[:tier]))] for tier in range(1, len(chain) + 1)]
        for chain in dict.fromkeys(chains)
    ]


def _picks_the_best(formula: Formula) -> bool:
    return "best" in fold(formula.text)


def _a_child(branch: AbilityPath) -> list[AbilityPath]:
    """A made-up ability under the branch, for a branch under which the rules name none."""
    return [(*branch, f"{branch[-1]} {TIERS[len(branch)]}")] if len(branch) < len(TIERS) else []
