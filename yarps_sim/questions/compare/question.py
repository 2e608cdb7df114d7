"""`compare`: what each variant changes, on the same dice."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Unpack, overload

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import as_list, fold, get
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.questions.compare.result import SHOWN, ComparedVariant, Comparison, Comparisons
from yarps_sim.questions.fight.given import play_given, read_given
from yarps_sim.questions.fight.given_result import GivenComparison, GivenComparisons, GivenFight
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command
from yarps_sim.questions.shared.no_effect import off_the_route
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.path_words import changes_in_words
from yarps_sim.questions.shared.playing import play_paired, result_of
from yarps_sim.questions.shared.readings import Alternative, Reading, Readings, alternatives, reading_looks
from yarps_sim.questions.shared.target_words import changed_plan
from yarps_sim.questions.shared.variants import Change, NamedChanges, Variants, applied, read_variants
from yarps_sim.results.figures import NAMES, Figures
from yarps_sim.results.measures import Measure
from yarps_sim.results.result import Result
from yarps_sim.sampling.differences import Differences
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import play, run
from yarps_sim.sampling.race import Lap, Race, Search, together
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import SOLVE_WITHIN, Options, Work, usual_runs
from yarps_sim.scenarios.paths import Parts, join_path, split_path
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import differs, holm
from yarps_sim.stats.phrases import capitalised, listed

MOST_VARIANTS, MOST_SCENARIOS = 200, 1000


def _versions(scenario: Scenario, variants: NamedChanges) -> list[Scenario]:
    """The scenario as it is, and then under each variant."""
    return [scenario, *(applied(scenario, change) for _, change in variants)]


def _idle(base: Scenario, changed: Scenario) -> str:
    """Why a variant changes nothing. It is empty if the variant changes the fight."""
    if base.schedule != changed.schedule:
        return ""
    if unused := [path for path in changed.unused_rules if path not in base.unused_rules]:
        return f"nobody here uses {listed(unused)}"
    if base.data == changed.data:
        return "that is how the scenario already is"
    if where := off_the_route(base, changed):
        return f"it counts {where}"
    return "nothing that it changes counts in this fight"


def _overruled(base: Scenario, changed: Scenario) -> list[str]:
    """If a variant only reorders or shortens lists that the plan chooses from anyway, the heroes who have those."""
    keys = {kind.key: kind.kept_with for kind in base.game.choices if kind.is_planned}
    open_lists = {(seat.who, keys[seat.key]) for seat in choices_of_the_plan(changed) if seat.key in keys}
    before, undoing, names = dict(base.groups()), {}, []
    for path, group in changed.groups():
        for key in (key for who, key in open_lists if who == group.name and path in before and path[-2] == "party"):
            was, now = (getattr(one.sheet.entry, key) for one in (before[path], group))
            if now != was and all(item in was for item in now):
                undoing[join_path((*path, key))] = get(before[path].entry, key)
                names.append(group.name)
    return list(dict.fromkeys(names)) if undoing and changed.set(undoing).schedule == base.schedule else []


def _title(name: str, change: Change, scenario: Scenario) -> str:
    """A variant's name, or for an unnamed variant its changes in words."""
    if isinstance(change, Mapping) and "=" in name and name.partition("=")[0].strip() in change:
        return capitalised(changes_in_words(change, scenario.game))
    return name


def _judged(
    base: Scenario, variants: NamedChanges, results: Sequence[tuple[FightResult, Differences]]
) -> list[ComparedVariant]:
    """Find which measures each variant changes, with Holm's correction for the number of tests."""
    sure = iter(holm([differs(gap[name]) for _, gap in results for name in SHOWN if name in gap]))
    found = []
    for (name, change), (result, gap) in zip(variants, results, strict=True):
        differing = tuple(measure for measure in SHOWN if measure in gap and next(sure))
        idle, overruled = _idle(base, result.scenario), _overruled(base.as_written, result.scenario.as_written)
        found.append(ComparedVariant(name, _title(name, change, base), result, gap, differing, idle, overruled))
    return found


def _comparison(runners: Sequence[Runner[None]], variants: NamedChanges) -> Comparison:
    base = result_of(runners[0].baseline)
    return Comparison(base, _judged(base.scenario, variants, [(result_of(one), one.differences()) for one in runners]))


def _compare(work: Work, versions: list[Scenario], variants: NamedChanges) -> Comparison:
    """A variant that changes the plan is also played under the baseline's."""
    base, *changed = versions
    held = {number: one.following(base.plan) for number, one in enumerate(changed) if changed_plan(base, one)}
    runners = play_paired(work, [*versions, *held.values()])
    comparison = _comparison(runners[: len(changed)], variants)
    for number, runner in zip(held, runners[len(changed) :], strict=True):
        comparison.variants[number] = replace(comparison.variants[number], under_baseline_plan=runner.differences())
    return comparison


def _compare_given(work: Work, versions: list[Scenario], variants: NamedChanges, condition: Script) -> Comparison:
    counted = play_given(work, versions, condition)
    (base, _), *results = (
        (GivenFight.of(version, condition, found, work.seed), found.differences(counted[0]))
        for version, found in zip(versions, counted, strict=True)
    )
    return GivenComparison(base, _judged(versions[0], variants, results))


def _same_direction(before: ComparedVariant, after: ComparedVariant, last_look: bool) -> bool | None:
    """Whether a variant moves its headline the same way in both. None if more runs might settle it."""
    name = before.headline
    was, now = before.direction(name), after.direction(name)
    if now or not after.difference[name].half_width:
        return was == now
    return True if last_look and not was else None


def _figures(results: Iterable[Figures]) -> list[float]:
    return [result.measure(name).value for result in results for name in MEASURES]


class _Again:
    """A comparison under other readings. Each gets more runs only while a direction is in doubt."""

    def __init__(self, work: Work, main: Comparison, variants: NamedChanges) -> None:
        self.work, self.main, self.variants = work, main, variants
        runs = main.baseline.runs or usual_runs(main.baseline.scenario.schedule)
        self.race = Race.reporting(work, reading_looks(work, runs))

    @cached_property
    def _first_look(self) -> list[float]:
        """The figures of the first look under no other reading."""
        lap = Lap(list(map(Runner, self.main.scenarios)), self.race.seed, self.race.looks[0])
        return _figures(runner.figures() for runner in play(self.work, [lap], solve_within=0))

    def _has_effect(self, again: Comparison) -> bool:
        runs = again.baseline.runs
        if all(one.idle for one in (*self.main.variants, *again.variants)):
            return False
        if runs == self.main.baseline.runs:
            return _figures(again.results) != _figures(self.main.results)
        return runs != self.race.looks[0] or _figures(again.results) != self._first_look

    def _holds(self, again: Comparison) -> bool | None:
        if not self._has_effect(again):
            return True
        is_last_look = again.baseline.runs in (None, self.race.looks[-1])
        same = [_same_direction(*pair, is_last_look) for pair in zip(self.main.variants, again.variants, strict=True)]
        return None if None in same and False not in same else all(same)

    def under(self, other: Alternative, lead: int) -> Search[Reading]:
        """`lead` is the place of the variant whose effect is followed."""

        def in_doubt(racing: list[Runner[None]]) -> list[Runner[None]]:
            return racing if self._holds(_comparison(racing, self.variants)) is None else []

        base, *changed = (Runner[None](scenario) for scenario in other.scenarios)
        again = _comparison((yield from self.race.run(changed, in_doubt, base)), self.variants)
        name = self.main.variants[lead].headline
        shift = again.variants[lead].difference[name].minus(self.main.variants[lead].difference[name])
        return Reading(other, _answer(self.main, again), self._holds(again), shift, again, self._has_effect(again))


def _answer(main: Comparison, again: Comparison) -> str:
    names = [variant.headline for variant in main.variants]
    gaps = [Measure.of(name).change(after.difference[name]) for name, after in zip(names, again.variants, strict=True)]
    if len(set(names)) == 1:
        return f"{NAMES[names[0]]} {', '.join(gaps)}"
    return ", ".join(f"{NAMES[name]} {gap}" for name, gap in zip(names, gaps, strict=True))


def _has_path(table: object, path: Parts) -> bool:
    if not path:
        return True
    if not isinstance(table, dict):
        return False
    return any(_has_path(item, path[1:]) for key, item in table.items() if path[0] == "*" or fold(key) == fold(path[0]))


def _set_by_a_variant(main: Comparison, other: Alternative) -> bool:
    """Whether a variant sets the same path as this reading, which would then hide the variant's effect."""
    base, *changed = main.scenarios
    tables = [layer.table for version in changed for layer in version.layers[len(base.layers) :]]
    paths = [(*start, *split_path(path)) for path in other.changes for start in ((), ("encounters", "*"))]
    return any(_has_path(table, path) for table in tables for path in paths)


def _readings(work: Work, main: Comparison, variants: NamedChanges) -> Readings:
    lead = max(range(len(variants)), key=lambda index: abs(main.variants[index].difference["party"].value))
    measure, again = main.variants[lead].headline, _Again(work, main, variants)
    others = [other for other in alternatives(main.scenarios, work.exact) if not _set_by_a_variant(main, other)]
    search = together(again.under(other, lead) for other in others)
    readings = run(work, search, solve_within=0 if main.baseline.runs else SOLVE_WITHIN)
    effect, moved = f"the effect of {main.variants[lead].title}", Measure.of(measure)
    shifted = replace(moved, name=f"{measure}: {effect}", words=f"{effect} on {moved.words}")
    # One that never fired, or that nobody uses, has no direction to vouch for.
    inert = [one.title for one in main.variants if _figures([one.result]) == _figures([main.baseline])]
    if len(inert) == len(variants):
        return Readings("no difference is shown", shifted, readings, no_answer=f"{listed(inert)} changed no result")
    conclusion = "The direction of the change" if len(variants) == 1 else "The direction of every change"
    if inert:
        conclusion = f"{listed(inert)} changed no result. The direction of every other change"
    return Readings(conclusion, shifted, readings)


@overload
def compare(
    scenario: Source,
    variants: Variants,
    *,
    readings: bool = False,
    given: str | None = None,
    **options: Unpack[Options],
) -> Comparison: ...
@overload
def compare(
    scenario: list[Source],
    variants: Variants,
    *,
    readings: bool = False,
    given: str | None = None,
    **options: Unpack[Options],
) -> Comparisons: ...
@options_help()
def compare(
    scenario: Source | list[Source],
    variants: Variants,
    *,
    readings: bool = False,
    given: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Measure what each variant changes in a scenario, on the same dice.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`; or a list of these.
        variants: The changes to try, by name, as in {"more orcs": {"foes.Orc.count": 7}}, or as a list. A change is a
            dict of values by path, a file, or "PATH=VALUE".
        readings: Also ask again under each other reading of the rules, and each other tactic.
        given: A condition, such as "Mira.down". Only the fights that end with it true are counted.

    Returns:
        A comparison with the `baseline` fight and `variants`, each with its `name`, `result` and `difference` by
        measure. One that changes the party's plan also has that difference `under_baseline_plan`. A list of
        scenarios gives a sequence of comparisons.

    Example:
        >>> import yarps_sim as ys
        >>> comparison = ys.compare("ambush", {"more orcs": {"foes.Orc.count": 8}}, runs=1000)
        >>> comparison.variants[0].difference["party"].high < 0
        True
    """
    named = read_variants(variants, MOST_VARIANTS)
    several = isinstance(scenario, list | tuple)
    sources = as_list(scenario)
    if not 0 < len(sources) <= MOST_SCENARIOS:
        raise InputError(f"give from 1 to {MOST_SCENARIOS:,} scenarios to compare in.")
    with Work(**options) as work:
        condition = None if given is None else read_given(given, work, readings)
        # All are set up first, so that what is wrong with the last is refused before any fight.
        set_up = [_versions(work.load(source), named) for source in sources]
        if work.exact:
            work.solvers([base.schedule for base, *_ in set_up])
        following = iter(planned(work, [version for versions in set_up for version in versions]))
        set_up = [[next(following) for _ in versions] for versions in set_up]
        if condition is not None:
            chosen = [_compare_given(work, versions, named, condition) for versions in set_up]
            return GivenComparisons(chosen) if several else chosen[0]
        each = [_compare(work, versions, named) for versions in set_up]
        if readings:
            for comparison in each:
                comparison.readings = _readings(work, comparison, named)
        return Comparisons(each) if several else each[0]


COMMAND = Command({"scenario": SEVERAL_SCENARIOS})
