"""`compare`: what each variant changes, on the same dice."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack, overload

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, fold
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.fight_view import notes, understood
from yarps_sim.questions.playing import Differences, play_paired
from yarps_sim.questions.readings import Reading, Readings, alternatives
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Block, Document, Grid, Lines
from yarps_sim.results.figures import NAMES
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, written
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.paths import read_settings, split_outside_brackets
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate, differs, holm
from yarps_sim.stats.phrases import amount, listed, percent, signed

Change = Mapping[str, Any] | str | os.PathLike[str]
Variants = Mapping[str, Change] | Sequence[Change] | str
SHOWN = ("party", "defeat", "unresolved", "wipe", "any_down", "any_death", "rounds", "first_strike")
MOST_VARIANTS = 200


def _gap(name: str, difference: Estimate) -> str:
    return signed(difference, 1 if name == "rounds" else 100)


@dataclass(frozen=True)
class Variant:
    name: str
    result: FightResult
    difference: Differences
    changes: tuple[str, ...]  # the measures shown to differ
    idle: str  # why it changes nothing, if so

    @property
    def headline(self) -> str:
        """The party's wins, unless something else moves far more."""
        chances = [name for name in self.changes if name not in ("rounds", "first_strike", "defeat")] or [
            *self.changes,
            "party",
        ][:1]
        return max(chances, key=lambda name: abs(self.difference[name].value) * (3 if name == "party" else 1))

    def direction(self, name: str) -> int:
        return self.difference[name].sign * (name in self.changes)


@dataclass(repr=False)
class Comparison(Result):
    baseline: FightResult
    variants: list[Variant]
    readings: Readings | None = None

    @property
    def footer(self) -> str:
        return self.baseline.footer

    def verdict(self, variant: Variant) -> str:
        gap, base = variant.difference, self.baseline
        if variant.idle:
            return f"{variant.name}: changes nothing, because {variant.idle}."
        if not variant.changes:
            return f"{variant.name}: no difference shown" + (
                f" (party wins {_gap('party', gap['party'])} points)." if base.runs else "."
            )
        helps = {1: "helps the party", -1: "hurts the party", 0: "leaves the party's wins about the same"}[
            variant.direction("party")
        ]
        names = [
            name
            for name in dict.fromkeys(("party", variant.headline, "any_death", "rounds"))
            if name in variant.changes
        ]
        parts = [f"{NAMES[name]} {_gap(name, gap[name])}{' points' * (name != 'rounds')}" for name in names]
        label = f" From {base.danger} to {variant.result.danger}." * (variant.result.danger != base.danger)
        return f"{variant.name}: {helps}; {', '.join(parts)}.{label}"

    def figures(self) -> Table:
        variants = [
            {"name": v.name, "result": v.result, "difference": v.difference, "verdict": self.verdict(v)}
            for v in self.variants
        ]
        return {
            "baseline": self.baseline,
            "variants": variants,
            **({"readings": self.readings.figures()} if self.readings else {}),
        }

    def _rows(self) -> Rows:
        before = self.baseline.summary()
        return [
            {
                "scenario": self.baseline.title,
                "variant": v.name,
                "measure": name,
                "baseline": before[name].value,
                "result": after.value,
                **v.difference[name].to_dict(),
            }
            for v in self.variants
            for name, after in v.result.summary().items()
        ]

    def tables(self) -> Tables:
        return {"differences": self._rows, **({"readings": self.readings.rows} if self.readings else {})}

    def grid(self) -> Grid:
        before = self.baseline.summary()
        names = [
            n
            for n in SHOWN
            if n == "party" or any(abs(e.value) > 1e-9 for e in (before[n], *(v.difference[n] for v in self.variants)))
        ]
        if "unresolved" not in names:
            names = [name for name in names if name != "defeat"]
        first = [
            amount(before[n]) if n == "rounds" else signed(before[n]) if n == "first_strike" else percent(before[n])
            for n in names
        ]
        rows = [
            ["", "Danger", *(NAMES[name].capitalize() for name in names)],
            ["Baseline", self.baseline.danger, *first],
        ]
        rows += [[v.name, v.result.danger, *(_gap(name, v.difference[name]) for name in names)] for v in self.variants]
        title = "Differences from the baseline, in percentage points or rounds"
        if len(self.variants) > 3:
            return Grid(title, rows[0], rows[1:], (0, 1))
        header, *turned = zip(*rows, strict=True)
        return Grid(title, header, turned)

    def document(self) -> Document:
        lead = [self.verdict(variant) for variant in self.variants]
        blocks: list[Block] = [understood(self.baseline.scenario), self.grid()]
        if self.readings:
            lead.append(self.readings.verdict)
            blocks.append(self.readings.grid())
        return Document(
            self.baseline.title,
            lead,
            [*blocks, Lines("", list(notes(self.baseline.scenario, (v.result.scenario for v in self.variants))))],
            self.footer,
        )

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), **_difference_charts([self])}


def _difference_charts(comparisons: Sequence[Comparison]) -> Charts:
    pairs = [(f"{c.baseline.title}: " * (len(comparisons) > 1) + v.name, v) for c in comparisons for v in c.variants]

    def one_measure(name: str) -> Chart:
        top, variant = max(pairs, key=lambda pair: abs(pair[1].difference[name].value))
        unit = "" if name == "rounds" else " points"
        title = f"Largest change in {NAMES[name]}: {top}, {_gap(name, variant.difference[name])}{unit}"
        gaps = [v.difference[name].scaled(100 if unit else 1) for _, v in pairs]
        shown_any = any(name in v.changes for _, v in pairs)
        return Intervals(
            title if shown_any else f"No change shown in {NAMES[name]}",
            [label for label, _ in pairs],
            gaps,
            f"Change in {NAMES[name]}" + " (percentage points)" * bool(unit),
        )

    def usual() -> Chart:
        if len(pairs) > 1:
            return one_measure("party")
        variant, names = pairs[0][1], [name for name in SHOWN if name != "rounds"]
        gaps = [variant.difference[name].scaled(100) for name in names]
        return Intervals(
            comparisons[0].verdict(variant), [NAMES[n].capitalize() for n in names], gaps, "Change (percentage points)"
        )

    return {"differences": usual, **{name: lambda name=name: one_measure(name) for name in SHOWN}}


class Comparisons(Result, Sequence[Comparison]):
    """The same variants in several scenarios."""

    def __init__(self, each: list[Comparison]) -> None:
        self.each = each

    def __getitem__(self, index: Any) -> Any:
        return self.each[index]

    def __len__(self) -> int:
        return len(self.each)

    @cached_property
    def footer(self) -> str:
        bases = [comparison.baseline for comparison in self.each]
        runs = {base.runs for base in bases}
        most = runs.pop() if len(runs) == 1 else f"exact or up to {max(filter(None, runs)):,} runs"
        return footer(most, bases[0].seed, *(base.scenario.ruleset for base in bases))

    def figures(self) -> list[Comparison]:
        return self.each

    def tables(self) -> Tables:
        def rows(name: str) -> Rows:
            return [{"scenario": c.baseline.title, **row} for c in self.each for row in c.rows(name)]

        return {name: lambda name=name: rows(name) for name in self.each[0].tables()}

    def document(self) -> Document:
        documents = [comparison.document() for comparison in self.each]
        lead = [f"{document.title}. {line}" for document in documents for line in document.verdict]
        blocks = [replace(b, title=": ".join(filter(None, (d.title, b.title)))) for d in documents for b in d.shown]
        return Document("", lead, blocks, self.footer)

    def charts(self) -> Charts:
        return _difference_charts(self.each)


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


def _compare(work: Work, scenario: Scenario, variants: list[tuple[str, Change]]) -> Comparison:
    changed = [_applied(scenario, change) for _, change in variants]
    (base, _), *results = play_paired(work, [scenario, *changed])
    # Words claim a change only if it stands among all that were looked at.
    sure = iter(holm([differs(gap[name]) for _, gap in results for name in SHOWN]))
    return Comparison(
        base,
        [
            Variant(
                name, result, gap, tuple(measure for measure in SHOWN if next(sure)), _idle(scenario, result.scenario)
            )
            for (name, _), (result, gap) in zip(variants, results, strict=True)
        ],
    )


def _readings(work: Work, main: Comparison, variants: list[tuple[str, Change]]) -> Readings:
    scenario, readings = main.baseline.scenario, []
    lead = max(range(len(variants)), key=lambda i: abs(main.variants[i].difference["party"].value))
    measure = main.variants[lead].headline
    for other in alternatives([scenario, *(variant.result.scenario for variant in main.variants)], work.exact):
        if any(other.changes_what in fold(repr(change)) for _, change in variants):
            continue  # a variant is about this very thing
        again = _compare(work, scenario.set(other.changes), variants)
        pairs = list(zip(main.variants, again.variants, strict=True))
        holds = all(after.direction(own.headline) == own.direction(own.headline) for own, after in pairs)
        alike = len({own.headline for own in main.variants}) == 1
        answer = ", ".join(
            f"{NAMES[own.headline]} " * (not (i and alike)) + _gap(own.headline, after.difference[own.headline])
            for i, (own, after) in enumerate(pairs)
        )
        readings.append(
            Reading(
                other,
                answer,
                holds,
                pairs[lead][1].difference[measure].minus(pairs[lead][0].difference[measure]),
                again,
            )
        )
    conclusion = "The direction of the change" if len(variants) == 1 else "The direction of every change"
    return Readings(conclusion, f"{measure}: the effect of {variants[lead][0]}", readings)


@overload
def compare(
    scenario: Source, variants: Variants, *, readings: bool = False, **options: Unpack[Options]
) -> Comparison: ...
@overload
def compare(
    scenario: list[Source], variants: Variants, *, readings: bool = False, **options: Unpack[Options]
) -> Comparisons: ...
def compare(
    scenario: Source | list[Source], variants: Variants, *, readings: bool = False, **options: Unpack[Options]
) -> Result:
    """Each variant against the scenario, or against each of a list of scenarios."""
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
        each = [_compare(work, own, named) for own in loaded]
        for comparison in each if readings else ():
            comparison.readings = _readings(work, comparison, named)
        return Comparisons(each) if several else each[0]
