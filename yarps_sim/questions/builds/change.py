"""The leading builds of the old rules and of the new, played under both on the same dice."""

import itertools
import math
from collections.abc import Sequence
from statistics import fmean

from yarps_sim.games.api.game import Build
from yarps_sim.questions.builds.change_result import BuildChange, ChangedBuilds
from yarps_sim.questions.builds.result import Builds
from yarps_sim.questions.builds.search import FINAL_RUNS, FINALISTS, SOLVE_WITHIN, Matchup, error_of_score, in_turns
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.stats.estimates import Z95, Estimate, differs, holm
from yarps_sim.stats.log_odds import around

Match = tuple[Estimate, Estimate, Estimate]  # a build's score before, its score after, and the change


def _leaders(before: Builds, after: Builds) -> list[Build]:
    """The best of each kit under each set of rules, and then the next best."""
    rankings = [
        [entrant.build for entrant in search.ranked if entrant.kit == kit]
        for search in (before, after)
        for kit in search.best_of_each_kit
    ]
    return list({build.name: build for build in in_turns(rankings)}.values())[:FINALISTS]


def _duel(old: Runner[None], new: Runner[None]) -> Match:
    before, after = (around(score(one.figures()), Z95 * error_of_score(one.figures())) for one in (old, new))
    # A score is half of 1 + wins - losses. Those two differences share their fights, so their errors add in full.
    wins, losses = (new.differences()[name] for name in ("party", "foes"))
    return before, after, around((wins.value - losses.value) / 2, (wins.half_width + losses.half_width) / 2)


def _for_the_opponent(match: Match) -> Match:
    before, after, change = match
    return around(1 - before.value, before.half_width), around(1 - after.value, after.half_width), change.scaled(-1)


def _mean(figures: Sequence[Estimate]) -> Estimate:
    """The mean over a build's matches, each of which has dice of its own."""
    error = math.hypot(*(figure.half_width for figure in figures)) / len(figures)
    return around(fmean(figure.value for figure in figures), error)


def play_both_ways(work: Work, name: str, before: Builds, after: Builds, old: Matchup, new: Matchup) -> ChangedBuilds:
    """Each leader meets the same opponents under both sets of rules, so that only the rules move its score."""
    leaders, seed = _leaders(before, after), other_dice(work.seed)
    places = range(len(leaders))
    pairs = [(i, i) for i in places] if before.against else list(itertools.combinations(places, 2))
    laps = [
        Lap([Runner(matchup(leaders[i].entry, leaders[j].entry)) for matchup in (old, new)], seed + (n << 20))
        for n, (i, j) in enumerate(pairs)
    ]
    play(work, laps, FINAL_RUNS, solve_within=SOLVE_WITHIN)
    matches: list[list[Match]] = [[] for _ in leaders]
    for (i, j), lap in zip(pairs, laps, strict=True):
        was, now = lap.runners
        if before.against:
            matches[i].append(
                (was.figures().measure("party"), now.figures().measure("party"), now.differences()["party"])
            )
        else:
            matches[i].append(_duel(was, now))
            matches[j].append(_for_the_opponent(matches[i][-1]))
    even = (Estimate.exact(0.5), Estimate.exact(0.5), Estimate.exact(0))  # for a lone build, which meets only itself
    means = [
        [_mean(column) for column in zip(*some, strict=True)] if len(some) > 1 else (some or [even])[0]
        for some in matches
    ]
    sure = holm([differs(change) for *_, change in means])
    moves = []
    for build, (was_scored, scored, change), is_shown in zip(leaders, means, sure, strict=True):
        old_cost, new_cost = (search.ruleset.sheet(build.entry).points for search in (before, after))
        moves.append(BuildChange(build, old_cost, new_cost, was_scored, scored, change, change.sign if is_shown else 0))
    moves.sort(key=lambda move: -move.change.value)
    return ChangedBuilds(name, before, after, moves, [lap.runners[0].runs for lap in laps])
