"""`compare`: what each variant changes, on the same dice."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack, overload

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import fold
from yarps_sim.fighting.script import Script
from yarps_sim.questions.compare_result import SHOWN, Comparison, Comparisons, Variant, gap_text
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.given import play_given, read_given
from yarps_sim.questions.given_result import GivenComparison, GivenComparisons, GivenFight
from yarps_sim.questions.playing import Differences, play_paired
from yarps_sim.questions.readings import Alternative, Reading, Readings, alternatives, reading_looks
from yarps_sim.questions.words import changes_in_words
from yarps_sim.results.figures import NAMES
from yarps_sim.results.result import Result, written
from yarps_sim.running.work import Options, Work, usual_runs
from yarps_sim.scenarios.paths import read_settings, split_outside_brackets
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import differs, holm, z_over
from yarps_sim.stats.phrases import capitalised, listed

Change = Mapping[str, Any] | str | os.PathLike[str]
Variants = Mapping[str, Change] | Sequence[Change] | str
Named = list[tuple[str, Change]]
MOST_VARIANTS = 200


def named_variants(variants: Variants) -> Iterator[tuple[str, Change]]:
    """From a table of names, or from texts: a file, `PATH=VALUE`, or `name: PATH=VALUE; PATH=VALUE`."""
    if isinstance(variants, Mapping):
        for name, change in variants.items():
            plain_path = not isinstance(change, Mapping | os.PathLike) and "." in name and "=" not in str(change)
            yield (
                (f"{name}={written(change)}", {name: change})
                if plain_path
                else (name, next(named_variants([change]))[1])
            )
        return
    for variant in [variants] if isinstance(variants, str | os.PathLike) else variants:
        if isinstance(variant, Mapping):
            yield "; ".join(f"{path}={written(value)}" for path, value in variant.items()), variant
        elif isinstance(variant, str) and "=" in variant:
            name, colon, rest = variant.partition(":")
            named = colon and "=" not in name
            yield (
                name.strip() if named else variant,
                read_settings(split_outside_brackets(rest if named else variant, ";")),
            )
        elif isinstance(variant, str | os.PathLike):
            yield Path(variant).stem, variant
        else:
            raise InputError(f'{shown(variant)} is not a variant. Write one like {{"rules.armour.chain": "D10"}}.')


def _applied(scenario: Scenario, change: Change) -> Scenario:
    return scenario.set(change) if isinstance(change, Mapping) else scenario.overlay(change)


def _idle(base: Scenario, changed: Scenario) -> str:
    if base.plan != changed.plan:
        return ""
    if unused := [path for path in changed.unused_rules if path not in base.unused_rules]:
        return f"nobody here uses {listed(unused)}"
    return (
        "that is how the scenario already is"
        if base.data == changed.data
        else "nothing that it changes counts in this fight"
    )


def _title(name: str, change: Change) -> str:
    """A variant with no name of its own goes by its paths, which a headline says in words."""
    if isinstance(change, Mapping) and "=" in name and name.partition("=")[0].strip() in change:
        return capitalised(changes_in_words(change))
    return name


def _judged(base: Scenario, variants: Named, results: Sequence[tuple[FightResult, Differences]]) -> list[Variant]:
    """Words claim a change only if it stands among all that were looked at."""
    sure = iter(holm([differs(gap[name]) for _, gap in results for name in SHOWN if name in gap]))
    found = []
    for (name, change), (result, gap) in zip(variants, results, strict=True):
        differing = tuple(measure for measure in SHOWN if measure in gap and next(sure))
        found.append(Variant(name, _title(name, change), result, gap, differing, _idle(base, result.scenario)))
    return found


def _compare(work: Work, scenario: Scenario, variants: Named) -> Comparison:
    changed = [_applied(scenario, change) for _, change in variants]
    (base, _), *results = play_paired(work, [scenario, *changed])
    return Comparison(base, _judged(scenario, variants, results))


def _compare_given(work: Work, scenario: Scenario, variants: Named, condition: Script) -> Comparison:
    scenarios = [scenario, *(_applied(scenario, change) for _, change in variants)]
    counted = play_given(work, scenarios, condition)
    (base, _), *results = (
        (GivenFight.of(own, condition, found, work.seed), found.differences(counted[0]))
        for own, found in zip(scenarios, counted, strict=True)
    )
    return GivenComparison(base, _judged(scenario, variants, results))


def _same_direction(before: Variant, after: Variant, last_look: bool) -> bool | None:
    """None where more runs might yet show a direction."""
    name = before.headline
    was, now = before.direction(name), after.direction(name)
    if now or not after.difference[name].half_width:
        return was == now
    return True if last_look and not was else None


def _figures(comparison: Comparison) -> list[float]:
    results = [comparison.baseline, *(variant.result for variant in comparison.variants)]
    return [result.measure(name).value for result in results for name in MEASURES]


def _again(
    work: Work, main: Comparison, variants: Named, other: Alternative, usual: dict[int | None, Comparison]
) -> tuple[Comparison, bool | None, bool]:
    """The comparison under another reading, whether its directions hold, and whether any figure moves.

    It gets more runs only while a direction is in doubt.
    `usual` keeps the comparison without any reading, for each number of runs.
    """
    scenario = main.baseline.scenario.set(other.changes)
    plans = [scenario.plan, *(_applied(scenario, change).plan for _, change in variants)]
    sizes: Sequence[int | None] = [None]
    if main.baseline.runs or not work.solvers(plans):
        sizes = reading_looks(work, main.baseline.runs or usual_runs(scenario.plan))
    for runs in sizes:
        with work.sampling(runs, z=z_over(len(sizes))):
            again = _compare(work, scenario, variants)
            if runs not in usual:
                usual[runs] = _compare(work, main.baseline.scenario, variants)
        pairs = list(zip(main.variants, again.variants, strict=True))
        if _figures(again) == _figures(usual[runs]) or all(before.idle and after.idle for before, after in pairs):
            return again, True, False
        same = [_same_direction(before, after, runs == sizes[-1]) for before, after in pairs]
        if False in same or None not in same:
            return again, all(same), True
    return again, None, True


def _answer(main: Comparison, again: Comparison) -> str:
    names = [variant.headline for variant in main.variants]
    gaps = [gap_text(name, after.difference[name]) for name, after in zip(names, again.variants, strict=True)]
    if len(set(names)) == 1:
        return f"{NAMES[names[0]]} {', '.join(gaps)}"
    return ", ".join(f"{NAMES[name]} {gap}" for name, gap in zip(names, gaps, strict=True))


def _readings(work: Work, main: Comparison, variants: Named) -> Readings:
    lead = max(range(len(variants)), key=lambda index: abs(main.variants[index].difference["party"].value))
    measure, readings = main.variants[lead].headline, []
    usual = {main.baseline.runs: main}
    scenarios = [main.baseline.scenario, *(variant.result.scenario for variant in main.variants)]
    for other in alternatives(scenarios, work.exact):
        if any(other.changes_what in fold(repr(change)) for _, change in variants):
            continue  # a variant is about this very thing
        again, holds, moves = _again(work, main, variants, other, usual)
        shift = again.variants[lead].difference[measure].minus(main.variants[lead].difference[measure])
        readings.append(Reading(other, _answer(main, again), holds, shift, again, moves))
    conclusion = "The direction of the change" if len(variants) == 1 else "The direction of every change"
    return Readings(conclusion, f"{measure}: the effect of {main.variants[lead].title}", readings)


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
def compare(
    scenario: Source | list[Source],
    variants: Variants,
    *,
    readings: bool = False,
    given: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Each variant against the scenario, or against each of a list of scenarios.

    `given`, such as "Mira.down", counts under each variant only the fights at whose end that holds.
    """
    named = list(named_variants(variants))
    if not 0 < len(named) <= MOST_VARIANTS:
        raise InputError(f"give from 1 to {MOST_VARIANTS} variants, such as --variant rules.armour.chain=D10.")
    if len({name for name, _ in named}) < len(named):
        raise InputError('two variants have the same name. Name one, as in "grim: PATH=VALUE".')
    with Work(**options) as work:
        several = isinstance(scenario, list | tuple)
        loaded = [work.load(source) for source in (scenario if isinstance(scenario, list | tuple) else [scenario])]
        if not loaded:
            raise InputError("give a scenario to compare in.")
        if given is not None:
            condition = read_given(given, work, readings)
            chosen = [_compare_given(work, own, named, condition) for own in loaded]
            return GivenComparisons(chosen) if several else chosen[0]
        each = [_compare(work, own, named) for own in loaded]
        for comparison in each if readings else ():
            comparison.readings = _readings(work, comparison, named)
        return Comparisons(each) if several else each[0]
