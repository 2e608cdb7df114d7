"""The made-up builds that prices are fitted on, and the fights between them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.base.names import Table
from yarps_sim.combat.shape import Schedule
from yarps_sim.games.api.maker import Ability, Levels, entry_with, spend
from yarps_sim.questions.prices.fit import Matchups
from yarps_sim.questions.shared.whole_game import first_fight, schedule_between, score
from yarps_sim.sampling.playing import played
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.log_odds import logit, rarest

KINDS = ("duels", "parties")
ONE_PARTY_IN, COMPANIONS = 7, 2
UNSEEN, NEIGHBOURS = 0.2, 0.5  # shares of the matchups
SPREAD = 0.4  # a build has from 60% to 140% of the budget
PROBE_RUNS = 256


@dataclass(frozen=True)
class Kit:
    """Gear, and what one who has it might buy."""

    entry: Table
    abilities: list[Ability]

    @property
    def essentials(self) -> Levels:
        """The levels that every build has. Fights without them are freakish, and would distort every other price."""
        return {ability.name: ability.given for ability in self.abilities}

    def draw(self, budget: int, dice: Random, floor: Levels | None = None) -> Levels:
        floor = floor or self.essentials
        abilities = [replace(ability, held=floor[ability.name]) for ability in self.abilities]
        return spend(abilities, round(budget * dice.uniform(1 - SPREAD, 1 + SPREAD)), dice)

    def with_level(self, levels: Levels, name: str, level: int) -> Levels:
        """Set one ability's level, adding the parents that it needs and dropping the children that lose theirs."""
        levels, by_name = {**levels, name: level}, {ability.name: ability for ability in self.abilities}
        parent = by_name[name].parent
        while parent and parent in by_name:
            levels[parent] = max(1, levels[parent])
            parent = by_name[parent].parent
        for ability in self.abilities:
            if ability.lacks_parent(levels):
                levels[ability.name] = 0
        return levels


@dataclass(frozen=True)
class Pair:
    kit: Kit
    first: Levels
    other: Levels
    companion: Levels | None  # in a party, each build has the same companions

    def schedule(self, rules: Ruleset) -> Schedule:
        kit, companions = self.kit, {}
        if self.companion is not None:
            companions["Companion"] = {**entry_with(kit.entry, kit.abilities, self.companion), "count": COMPANIONS}
        party, foes = ({"Build": entry_with(kit.entry, kit.abilities, levels)} for levels in (self.first, self.other))
        return schedule_between(rules, party | companions, foes | companions)


def _scores(work: Work, rules: Ruleset, pairs: Sequence[Pair], seed: int, runs: int, apart: bool) -> list[float]:
    laps = (
        Lap([Runner(pair.schedule(rules))], seed, runs, first_fight(number * apart, runs))
        for number, pair in enumerate(pairs)
    )
    return [score(lap.runners[0].figures()) for lap in played(work, laps, count=len(pairs), solve_within=0)]


def _probes(kit: Kit, ability: Ability, budget: int, dice: Random) -> Iterator[Pair]:
    """Pairs of fights that differ only in whether one side has the whole ability."""
    for in_party in (False, False, True):
        low = kit.with_level(kit.draw(budget, dice), ability.name, ability.held)
        high = kit.with_level(low, ability.name, len(ability.steps))
        yield from (Pair(kit, levels, low, low if in_party else None) for levels in (low, high))


def idle_abilities(work: Work, rules: Ruleset, kits: Sequence[Kit], budget: int) -> list[str]:
    """The abilities that change no result. Only playing can tell, since a house rule may read any of them."""
    dice = Random(work.seed)
    holders = {ability.name: (kit, ability) for kit in reversed(kits) for ability in kit.abilities}
    probes = [(name, pair) for name, (kit, ability) in holders.items() for pair in _probes(kit, ability, budget, dice)]
    scores = _scores(work, rules, [pair for _, pair in probes], other_dice(work.seed), PROBE_RUNS, apart=False)
    needed = {probes[i][0] for i in range(0, len(probes), 2) if scores[i] != scores[i + 1]}
    for name, (_, ability) in reversed(holders.items()):  # children first
        if name in needed and ability.parent:
            needed.add(ability.parent)
    # Nothing is known of an ability that every build already has in full.
    return [name for name, (_, ability) in holders.items() if name not in needed and ability.held < len(ability.steps)]


def _neighbours(kits: Sequence[Kit], name: str, turn: int, budget: int, dice: Random) -> tuple[Kit, Levels, Levels]:
    """Two builds that are much alike, and differ in this ability.

    Builds that are drawn apart seldom give a close fight, or reach the high steps.
    """
    kit, ability = dice.choice([(kit, ability) for kit in kits for ability in kit.abilities if ability.name == name])
    level = ability.held + turn % max(1, len(ability.steps) - ability.held)
    shared = kit.with_level(kit.draw(budget * 2 // 3, dice), name, level)
    spent = sum(held.price(shared[held.name]) for held in kit.abilities)
    first, other = (kit.draw(max(budget, spent), dice, shared) for _ in range(2))
    return kit, kit.with_level(first, name, min(level + 1, len(ability.steps))), kit.with_level(other, name, level)


def play_matchups(
    work: Work,
    rules: Ruleset,
    kits: Sequence[Kit],
    abilities: Sequence[Ability],
    budgets: Sequence[int],
    count: int,
    runs: int,
) -> tuple[Matchups, Matchups, Floats]:
    """Play the matchups. Return the training set, the test set, and the steps bought in each training matchup.

    The test set and the purchase counts exclude pairs with forced purchases.
    """
    dice, numbers = Random(work.seed), np.arange(count)
    are_neighbours, unseen = numbers < NEIGHBOURS * count, numbers >= (1 - UNSEEN) * count
    pairs, settings = [], []
    for number in range(count):
        place, in_party = dice.randrange(len(budgets)), dice.randrange(ONE_PARTY_IN) == 0
        if are_neighbours[number]:
            turn, which = divmod(number, len(abilities))
            kit, first, other = _neighbours(kits, abilities[which].name, turn, budgets[place], dice)
        else:
            kit = dice.choice(kits)
            first, other = kit.draw(budgets[place], dice), kit.draw(budgets[place], dice)
        if dice.randrange(2):  # in case the rules favour a side
            first, other = other, first
        pairs.append(Pair(kit, first, other, kit.draw(budgets[place], dice) if in_party else None))
        settings.append(len(budgets) + place if in_party else place)  # in the order of KINDS
    scores, least = _scores(work, rules, pairs, work.seed, runs, apart=True), rarest(runs)
    log_odds = np.array([logit(min(max(won, least), 1 - least)) for won in scores])

    def steps(builds: Iterable[Levels]) -> Floats:
        columns = [(ability.name, step) for ability in abilities for step in range(len(ability.steps))]
        return np.array([[levels.get(name, 0) > step for name, step in columns] for levels in builds], float)

    party, foes = steps(pair.first for pair in pairs), steps(pair.other for pair in pairs)
    played = Matchups(party - foes, log_odds, np.array(settings), -logit(least))
    chosen = party + foes - 2 * steps(pair.kit.essentials for pair in pairs)
    chosen[are_neighbours] = 0
    return played.take(~unseen), played.take(unseen), chosen[~unseen]
