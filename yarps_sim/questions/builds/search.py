"""The search for the best builds: list them, screen them, and play the finalists."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, get
from yarps_sim.combat.shape import Schedule
from yarps_sim.games.api.entry import OF_A_PLAN
from yarps_sim.games.api.game import Build, Market
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.questions.builds.result import Builds, Entrant, SearchSummary
from yarps_sim.questions.builds.tournament import Tournament, undominated
from yarps_sim.questions.shared.whole_game import schedule_between, score
from yarps_sim.questions.weights.question import find_group
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.playing import played
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.gains import HeroChange
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import tiers
from yarps_sim.stats.phrases import counted

FINALISTS, MOST_SCREENED, FINAL_RUNS = 12, 2500, 40_000
SMALL_BUDGET = 8
SOLVE_WITHIN = 0.05  # seconds for each matchup, since there are thousands
PANEL, SCREEN_RUNS = 2, 1024  # in the first cut; each later one meets more opponents, for longer
FIRST_GAMES = 400  # a small field meets more opponents, since two may not tell its builds apart
Matchup = Callable[[Table, Table | None], Schedule]  # from a build's entry, and the opponent's if there is one


def error_of_score(figures: Figures) -> float:
    if not figures.runs:
        return 0.0
    mean_square = figures.measure("party").value + figures.measure("unresolved").value / 4
    variance = max(0.0, mean_square - score(figures) ** 2)
    return math.sqrt((variance + 1 / figures.runs) / figures.runs)


def _play(work: Work, matchup: Matchup, games: Sequence[tuple[Build, Build | None, int]]) -> list[Figures]:
    laps = (Lap([Runner(matchup(build.entry, other.entry if other else None))], seed) for build, other, seed in games)
    done = played(work, laps, FINAL_RUNS, count=len(games), solve_within=SOLVE_WITHIN)
    return [lap.runners[0].figures() for lap in done]


def _check_exact(work: Work, schedules: Iterable[Schedule]) -> None:
    if work.exact:
        for schedule in schedules:
            work.solvers([schedule])


def in_turns(lists: Iterable[Sequence[Build]]) -> list[Build]:
    """The first of each list, then the second of each, and so on."""
    return [build for row in itertools.zip_longest(*lists) for build in row if build]


def _screen(work: Work, matchup: Matchup, by_kit: list[list[Build]], each_other: bool) -> list[list[Build]]:
    """Keep the best fifth of each kit's builds, repeatedly. Each cut plays the leaders of the last, on fresh dice."""
    places = FINALISTS // len(by_kit)
    size = math.ceil(max(PANEL, FIRST_GAMES // sum(map(len, by_kit))) / len(by_kit))
    panel = in_turns(builds[:: max(1, len(builds) // size)][:size] for builds in by_kit)
    for cut in itertools.count(1):
        crowded = [build for builds in by_kit if len(builds) > places for build in builds]
        if not crowded:
            break
        opponents: Sequence[Build | None] = panel if each_other else [None]
        games = [(build, other, work.seed + (cut << 40) + i) for build in crowded for i, other in enumerate(opponents)]
        with work.sampling(SCREEN_RUNS * min(4 ** (cut - 1), 16)):
            scores = np.array([score(figures) for figures in _play(work, matchup, games)]).reshape(len(crowded), -1)
        means = dict(zip(map(id, crowded), scores.mean(axis=1).tolist(), strict=True))
        ranked = [sorted(builds, key=lambda build: -means.get(id(build), 0)) for builds in by_kit]
        by_kit = [builds[: max(places, len(builds) // 5)] for builds in ranked]
        panel = in_turns(ranked)[: max(PANEL + 2 * cut, len(by_kit))]
    return by_kit


def _round_robin(work: Work, matchup: Matchup, builds: list[Build]) -> tuple[Tournament, list[int | None]]:
    pairs = list(itertools.combinations(range(len(builds)), 2))
    _check_exact(work, (matchup(builds[i].entry, builds[j].entry) for i, j in pairs))
    results = _play(work, matchup, [(builds[i], builds[j], work.seed + (n << 20)) for n, (i, j) in enumerate(pairs)])
    scores, errors = np.full((len(builds),) * 2, 0.5), np.zeros((len(builds),) * 2)
    for (i, j), figures in zip(pairs, results, strict=True):
        scores[i, j], errors[i, j] = score(figures), error_of_score(figures)
        scores[j, i], errors[j, i] = 1 - scores[i, j], errors[i, j]
    return Tournament(scores, errors), [figures.runs for figures in results]


def _duel(rules: Ruleset) -> Matchup:
    def schedule(entry: Table, other: Table | None) -> Schedule:
        assert other is not None
        return schedule_between(rules, {"Build": entry}, {"Build": other})

    return schedule


def _but_for_a_plan(keys: Table) -> Table:
    """The rest of a hero's plan may name what a build does not have."""
    return {key: value for key, value in keys.items() if not find(key, OF_A_PLAN)}


def _planned_kill_order(party: Sequence[GroupEntry], replaced: GroupEntry | None) -> Table:
    """A build goes for those whom the hero would, or on its own for those whom most of the party would."""
    orders = [one.sheet.entry.kill_order for one in party if not replaced or one.name == replaced.name]
    order = max(sorted(orders), key=orders.count, default=())
    return {"kill_order": list(order)} if order else {}


def _against(scenario: Scenario, who: str | None) -> Matchup:
    """The build fights alone, or in the place of one of the party. Of a group, it takes every member's place."""
    replaced = find_group(scenario, who)[1] if who else None
    if replaced and replaced not in scenario.party:
        raise InputError(f"{who} is not in the party. Name the hero whose place the build takes.")

    heroes = {hero.name for hero in scenario.party}

    def in_place_of(
        groups: Sequence[GroupEntry], entry: Table, rules: Ruleset, changes: Sequence[HeroChange]
    ) -> list[GroupEntry]:
        """What the day changes of the hero, such as taking their gear or training them, it changes of the build too."""
        assert replaced
        own = (_but_for_a_plan(change.keys) for change in changes if change.hero == replaced.name)
        entry = reduce(merge, own, merge({"count": get(replaced.entry, "count", 1)}, entry))
        return [
            replace(one, entry=entry, sheet=rules.sheet(entry)) if one.name == replaced.name else one for one in groups
        ]

    def with_build(encounter: Encounter, entry: Table) -> Encounter:
        rules, (party, foes) = encounter.rules, encounter.sides
        encounter = replace(encounter, replaced=(*party, *encounter.sitting_out))
        entry = entry | _planned_kill_order(party, replaced)
        if not replaced:
            guests = [group for group in party if group.name not in heroes]
            encounter = replace(encounter, before_gains=())
            return replace(
                encounter, sides=([GroupEntry("Build", entry, rules.sheet(entry)), *guests], foes), sitting_out=()
            )
        gains = [change for change in encounter.hero_changes if change.is_a_gain]
        earlier = [gain for gain in gains if gain.path[:2] != encounter.path]
        return replace(
            encounter,
            sides=(in_place_of(party, entry, rules, encounter.hero_changes), foes),
            sitting_out=tuple(in_place_of(encounter.sitting_out, entry, rules, gains)),
            before_gains=tuple(in_place_of(encounter.before_gains, entry, rules, earlier)),
        )

    def schedule(entry: Table, _: Table | None) -> Schedule:
        encounters = [with_build(encounter, entry) for encounter in scenario.encounters]
        return tuple(compile_encounter(encounter, len(encounters) > 1) for encounter in encounters)

    return schedule


def _undominated(legal: Sequence[Build]) -> list[Build]:
    """Drop the dominated builds. Among builds that fight alike, keep only the cheapest."""
    distinct = list({build.strengths: build for build in sorted(legal, key=lambda b: -b.points)}.values())
    return [distinct[i] for i in undominated(np.array([build.strengths for build in distinct]))]


def matchup_for(rules: Ruleset, scenario: Scenario | None, for_: str | None) -> Matchup:
    return _against(scenario, for_) if scenario else _duel(rules)


def _labelled(builds: list[Build], kit: str) -> list[Build]:
    return [replace(build, name=f"{kit}: {build.name}") for build in builds] if kit else builds


def _as_one(markets: Sequence[Market]) -> Market:
    return Market(
        [build for market in markets for build in market.builds],
        sum(market.legal for market in markets),
        all(market.complete for market in markets),
        list(dict.fromkeys(step for market in markets for step in market.offered)),
        tuple(name for name in markets[0].useless if all(name in market.useless for market in markets)),
        tuple(name for market in markets for name in market.held),
    )


def _checked(scenario: Scenario | None) -> list[str]:
    tests = [test for encounter in scenario.encounters for test in encounter.tests().values()] if scenario else []
    return list(dict.fromkeys(test.check for test in tests if isinstance(test, CheckEntry)))


def search_builds(
    work: Work,
    rules: Ruleset,
    points: int,
    kits: Mapping[str, Table],
    scenario: Scenario | None = None,
    for_: str | None = None,
    refunds: bool = False,
    most_screened: int = MOST_SCREENED,
) -> Builds:
    """`kits` has the entry that each kit's builds start from, by its label. A lone kit has an empty label."""
    foes = [group.sheet for encounter in scenario.encounters for group in encounter.sides[1]] if scenario else []
    series = bool(scenario and len(scenario.encounters) > 1)
    matchup = matchup_for(rules, scenario, for_)

    def market_for(kept: Table, budget: int) -> Market:
        with at("keep"):
            return rules.game.market(budget, kept, rules.rules, rules.hooks, refunds, foes, series)

    # A large market takes seconds to list, so what cannot be played or solved is first looked for in a small one.
    for kept in kits.values():
        for build in market_for(kept, min(points, SMALL_BUDGET)).builds[:1]:
            work.solvers([matchup(build.entry, build.entry)])
    with work.progress("Listing builds"):
        markets = [market_for(kept, points) for kept in kits.values()]
        if not all(market.builds for market in markets):
            raise InputError(f"what is kept already costs more than {counted(points, 'point')}. Raise the budget.")
        best = [_labelled(_undominated(market.builds), kit) for kit, market in zip(kits, markets, strict=True)]
    screened = [builds[:: math.ceil(len(builds) * len(kits) / most_screened)] for builds in best]
    # Any of these may reach the final, so one with no exact answer is refused before the screening.
    _check_exact(work, (matchup(build.entry, build.entry) for build in in_turns(screened)))
    by_kit = _screen(work, matchup, screened, scenario is None)
    finalists = [build for builds in by_kit for build in builds]
    if scenario:
        results = _play(work, matchup, [(build, None, work.seed + (n << 20)) for n, build in enumerate(finalists)])
        tournament, runs = None, [figures.runs for figures in results]
        scores = [figures.measure("party") for figures in results]
        tier_of = tiers(len(scores), lambda i, j: scores[i].minus(scores[j]))
    else:
        tournament, runs = _round_robin(work, matchup, finalists)
        scores, tier_of = [tournament.mean(i) for i in range(len(finalists))], tournament.tiers
    shares = tournament.mixture.tolist() if tournament else [None] * len(finalists)
    labels = [kit for kit, builds in zip(kits, by_kit, strict=True) for _ in builds]
    entrants = [Entrant(*row) for row in zip(finalists, tier_of, scores, shares, labels, strict=True)]
    first, *others = (rules.sheet(builds[0].entry).figures for builds in best)
    gear = {key: first[key] for key in rules.game.gear if all(other[key] == first[key] for other in others)}
    counts = sum(map(len, best)), sum(map(len, screened))
    search = SearchSummary(points, _as_one(markets), *counts, gear, runs, work.seed, _checked(scenario))
    return Builds(rules, scenario.title if scenario else None, not for_, entrants, tournament, search)
