"""The worst that the foes can do by their choice of target."""

from collections.abc import Iterable, Iterator

from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.plan import FOES, TACTICS
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample_all, sample_one
from yarps_sim.sampling.work import Work, other_dice, usual_runs
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import percent

MOST_VICTIMS = 10  # of a larger party, those most at risk as it is
PICKING, REPORTING = 25, 4  # the usual runs are divided by these
IN_WORDS = {"weakest": "pick on the weakest", "sensible": "gang up on the most dangerous"}


class WorstCase(FightResult):
    target = ""  # one of IN_WORDS, or the hero on whom the foes gang up before they turn to the weakest
    changes: Table | None = None  # to the scenario, where this is its whole result

    @property
    def victim(self) -> str:
        return self.heroes[0].name if self.target in IN_WORDS else self.target

    def figures(self) -> Table:
        return {**super().figures(), "target": self.target, "victim": self.victim, "changes": self.changes}

    def told(self, usual: Figures) -> str:
        """Describe it, in words that follow "Worst case: "."""
        if self.severity <= usual.severity:
            return "the foes gain nothing by ganging up."
        tactic = IN_WORDS.get(self.target, f"gang up on {self.target} and then the weakest")
        text = f"if the foes {tactic}, it is {self.danger}: {self.danger_reason}"
        if self.danger_measure not in ("foes", "defeat"):
            text += f", and the party wins {percent(self.measure('party'))}"
        down, dead = (self.measure(f"{self.victim}.{state}") for state in ("down", "dead"))
        return f"{text}. Risk to {self.victim}: down {percent(down)}, dead {percent(dead)}."


def focusing(scenario: Scenario, target: str) -> Table:
    """The changes that give this target to every foe without a tactic, after any targets that the foe names."""
    tactic = [target] if target in IN_WORDS else [target, "weakest"]
    changes: Table = {}
    for path, group in scenario.groups():
        named = group.sheet.conduct.target
        if path[-2] == "foes" and group.sheet.count and not (named and named[-1] in TACTICS):
            changes[join_path((*path, "target"))] = list(dict.fromkeys([*named, *tactic]))
    return changes


def focus_note(scenario: Scenario) -> list[str]:
    """A caution about ganging up, for an answer that does not look for the worst case."""
    tactics = {picks.tactic for sides in scenario.targetings for picks in sides[FOES].values()}
    return ["If the foes gang up (foes.*.target=weakest), it can be worse."] if "random" in tactics else []


def _candidates(scenario: Scenario, heroes: Iterable[str]) -> Iterator[tuple[str, Scenario]]:
    """The distinct ways for the foes to gang up. Heroes are sorted by name, so their order does not matter."""
    victims = [name for name in dict.fromkeys(heroes) if not find(name, TACTICS)][:MOST_VICTIMS]
    plans = [scenario.plan]
    for target in ["weakest", *sorted(victims, key=fold), "sensible"]:
        changed = scenario.set(focusing(scenario, target))
        if changed.plan not in plans:
            plans.append(changed.plan)
            yield target, changed


def _pick(work: Work, candidates: dict[str, Scenario], runs: int, exact: bool) -> str:
    targets, plans = list(candidates), [scenario.plan for scenario in candidates.values()]
    if len(targets) == 1:
        return targets[0]
    labels, seed = candidates[targets[0]].ruleset.rules.danger, other_dice(work.seed)
    with work.sampling(None if exact and work.solvers(plans) else runs):
        samples = [Sample(plan, seed) for plan in plans]
        sample_all(work, [[one] for one in samples], runs)
    severities = [Figures(one.tallies[0], one.runs, labels).severity for one in samples]
    return targets[severities.index(max(severities))]


def find_worst_case(
    scenario: Scenario, heroes: Iterable[str], runs: int | None, seed: int, workers: int | None
) -> WorstCase | None:
    """Find the foes' most harmful target on one set of dice, and report it on another, locally and with few runs.

    `heroes` are the names of the party's groups. Only the first `MOST_VICTIMS` are tried.
    """
    if not (candidates := dict(_candidates(scenario, heroes))):
        return None
    usual, exact = usual_runs(scenario.plan), not runs
    most = runs or usual
    with Work(seed=seed, workers=workers) as work:
        target = _pick(work, candidates, min(most, max(500, usual // PICKING)), exact)
        changed = candidates[target]
        solvable = exact and work.solvers([changed.plan])
        with work.sampling(None if solvable else min(most, usual // REPORTING)):
            played = sample_one(work, changed.plan, usual)
    worst = WorstCase(changed, played.tallies, played.runs, seed)
    worst.target, worst.changes = target, focusing(scenario, target)
    return worst


def worst_case(result: FightResult, workers: int | None) -> WorstCase | None:
    if result.index is not None:
        return None
    return find_worst_case(result.scenario, (hero.group for hero in result.heroes), result.runs, result.seed, workers)
