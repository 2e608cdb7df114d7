"""`builds`: the best that a budget can buy, against each other or against given foes."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, get
from yarps_sim.combat.plan import Plan
from yarps_sim.games.api.game import Build, Market, game_called
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.builds.result import Builds, Entrant, SearchSummary
from yarps_sim.questions.builds.tournament import Tournament, undominated
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.whole_game import Keep, check_game, plan_between, read_kept, score
from yarps_sim.questions.weights.question import find_group
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.groups import Group
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import tiers
from yarps_sim.stats.phrases import counted

FINALISTS, MOST_SCREENED, FINAL_RUNS = 12, 2500, 40_000
SMALL_BUDGET = 8
SOLVE_WITHIN = 0.05  # seconds for each matchup, since there are thousands
PANEL, SCREEN_RUNS = 2, 1024  # in the first cut; each later one meets more opponents, for longer
FIRST_GAMES = 400  # a small field meets more opponents, since two may not tell its builds apart
Matchup = Callable[[Table, Table | None], Plan]  # from a build's entry, and the opponent's if there is one


def _error_of_score(figures: Figures) -> float:
    if not figures.runs:
        return 0.0
    mean_square = figures.measure("party").value + figures.measure("unresolved").value / 4
    variance = max(0.0, mean_square - score(figures) ** 2)
    return math.sqrt((variance + 1 / figures.runs) / figures.runs)


def _play(work: Work, matchup: Matchup, games: Sequence[tuple[Build, Build | None, int]]) -> list[Figures]:
    samples = ([Sample(matchup(build.entry, other.entry if other else None), seed)] for build, other, seed in games)
    return [one.figures() for (one,) in sample(work, samples, FINAL_RUNS, solve_within=SOLVE_WITHIN, plans=len(games))]


def _check_exact(work: Work, plans: Iterable[Plan]) -> None:
    if work.exact:
        for plan in plans:
            work.solvers([plan])


def _screen(work: Work, matchup: Matchup, builds: list[Build], each_other: bool) -> list[Build]:
    """Keep the best fifth of the builds, repeatedly. Each cut plays the leaders of the last, on fresh dice."""
    size = max(PANEL, FIRST_GAMES // len(builds))
    panel = builds[:: max(1, len(builds) // size)][:size]
    for cut in itertools.count(1):
        if len(builds) <= FINALISTS:
            break
        opponents: Sequence[Build | None] = panel if each_other else [None]
        games = [(build, other, work.seed + (cut << 40) + i) for build in builds for i, other in enumerate(opponents)]
        with work.sampling(SCREEN_RUNS * min(4 ** (cut - 1), 16)):
            scores = np.array([score(figures) for figures in _play(work, matchup, games)]).reshape(len(builds), -1)
        ranked = [builds[i] for i in np.argsort(-scores.mean(axis=1), kind="stable")]
        builds, panel = ranked[: max(FINALISTS, len(builds) // 5)], ranked[: PANEL + 2 * cut]
    return builds


def _round_robin(work: Work, matchup: Matchup, builds: list[Build]) -> tuple[Tournament, list[int | None]]:
    pairs = list(itertools.combinations(range(len(builds)), 2))
    _check_exact(work, (matchup(builds[i].entry, builds[j].entry) for i, j in pairs))
    played = _play(work, matchup, [(builds[i], builds[j], work.seed + (n << 20)) for n, (i, j) in enumerate(pairs)])
    scores, errors = np.full((len(builds),) * 2, 0.5), np.zeros((len(builds),) * 2)
    for (i, j), figures in zip(pairs, played, strict=True):
        scores[i, j], errors[i, j] = score(figures), _error_of_score(figures)
        scores[j, i], errors[j, i] = 1 - scores[i, j], errors[i, j]
    return Tournament(scores, errors), [figures.runs for figures in played]


def _duel(rules: Ruleset) -> Matchup:
    def plan(entry: Table, other: Table | None) -> Plan:
        assert other is not None
        return plan_between(rules, {"Build": entry}, {"Build": other})

    return plan


def _against(scenario: Scenario, who: str | None) -> Matchup:
    """The build fights alone, or in the place of one of the party. Of a group, it takes every member's place."""
    replaced = find_group(scenario, who)[1] if who else None
    if replaced and replaced not in scenario.party:
        raise InputError(f"{who} is not in the party. Name the hero whose place the build takes.")

    def party_with(entry: Table) -> list[Group]:
        if not replaced:
            return [Group("Build", entry, scenario.ruleset.sheet(entry))]
        entry = merge({"count": get(replaced.entry, "count", 1)}, entry)
        build = Group(replaced.name, entry, scenario.ruleset.sheet(entry))
        return [build if group is replaced else group for group in scenario.party]

    def plan(entry: Table, _: Table | None) -> Plan:
        party = party_with(entry)
        encounters = [replace(encounter, sides=(party, encounter.sides[1])) for encounter in scenario.encounters]
        return tuple(compile_encounter(encounter, scenario.ruleset, len(encounters) > 1) for encounter in encounters)

    return plan


def _undominated(legal: Sequence[Build]) -> list[Build]:
    """Drop the dominated builds. Among builds that fight alike, keep only the cheapest."""
    distinct = list({build.strengths: build for build in sorted(legal, key=lambda b: -b.points)}.values())
    return [distinct[i] for i in undominated(np.array([build.strengths for build in distinct]))]


def search_builds(
    work: Work,
    rules: Ruleset,
    points: int,
    kept: Table,
    scenario: Scenario | None = None,
    for_: str | None = None,
    refunds: bool = False,
    most_screened: int = MOST_SCREENED,
) -> Builds:
    foes = [group.sheet for encounter in scenario.encounters for group in encounter.sides[1]] if scenario else []
    series = bool(scenario and len(scenario.encounters) > 1)
    matchup = _against(scenario, for_) if scenario else _duel(rules)

    def market_for(budget: int) -> Market:
        with at("keep"):
            return rules.game.market(budget, kept, rules.rules, rules.hooks, refunds, foes, series)

    # A large market takes seconds to list, so what cannot be played or solved is first looked for in a small one.
    for build in market_for(min(points, SMALL_BUDGET)).builds[:1]:
        work.solvers([matchup(build.entry, build.entry)])
    with work.progress("Listing builds"):
        market = market_for(points)
        if not market.builds:
            raise InputError(f"what is kept already costs more than {counted(points, 'point')}. Raise the budget.")
        best = _undominated(market.builds)
    screened = best[:: math.ceil(len(best) / most_screened)]
    # Any of these may reach the final, so one with no exact answer is refused before the screening.
    _check_exact(work, (matchup(build.entry, build.entry) for build in screened))
    finalists = _screen(work, matchup, screened, scenario is None)
    if scenario:
        played = _play(work, matchup, [(build, None, work.seed + (n << 20)) for n, build in enumerate(finalists)])
        tournament, runs = None, [figures.runs for figures in played]
        scores = [figures.measure("party") for figures in played]
        tier_of = tiers(len(scores), lambda i, j: scores[i].minus(scores[j]))
    else:
        tournament, runs = _round_robin(work, matchup, finalists)
        scores, tier_of = [tournament.mean(i) for i in range(len(finalists))], tournament.tiers
    shares = tournament.mixture.tolist() if tournament else [None] * len(finalists)
    entrants = [Entrant(*row) for row in zip(finalists, tier_of, scores, shares, strict=True)]
    search = SearchSummary(
        points, market, len(best), len(screened), rules.sheet(best[0].entry).figures, runs, work.seed
    )
    return Builds(rules, scenario.title if scenario else None, not for_, entrants, tournament, search)


@options_help()
def builds(
    system: str,
    budget: int | None = None,
    *,
    against: Source | None = None,
    for_: str | None = None,
    keep: Keep = None,
    refunds: bool = False,
    **options: Unpack[Options],
) -> Builds:
    """Find the best characters that a budget can buy.

    Args:
        system: The game, such as "yarps" or "eldritch".
        budget: The points to spend. The default is the game's usual budget, if it has one.
        against: A scenario whose foes the builds fight. By default, they fight each other.
        for_: The party member of `against` whose place the build takes. By default, it fights alone.
        keep: Gear or other keys that every build has, as in {"weapon": "spear"}.
        refunds: Let low attributes refund points, where the game has that.

    Returns:
        A search whose `ranked` finalists each have a `build`, `score` and `tier`. It also has `not_worth_buying`, and
        rock-paper-scissors `cycles`.

    Example:
        >>> import yarps_sim as ys
        >>> found = ys.builds("yarps", 10, keep={"weapon": "spear"})
        >>> found.ranked[0].build.points <= 10
        True
    """
    game = game_called(system)
    with Work(**options) as work:
        scenario = work.load(against) if against is not None else None
        if scenario:
            check_game(scenario, game)
        if for_ and not scenario:
            raise InputError("--for needs a scenario, given with --against.")
        rules = scenario.ruleset if scenario else work.ruleset(system)
        with at("budget"):
            if budget is None and not hasattr(rules.rules, "budget"):
                raise InputError(f"{game.title} has no usual budget. Give one, as in --budget 60.")
            points = read_whole(rules.rules.budget if budget is None else budget, 0, limits.POOL)
        return search_builds(work, rules, points, read_kept(keep, game.gear), scenario, for_, refunds)
