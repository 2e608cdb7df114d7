"""The result of a playtest: one screen, its tables and its charts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress
from statistics import fmean

from yarps_sim.base.names import Table
from yarps_sim.questions.playtest import words
from yarps_sim.questions.playtest.effects import MEASURES, Effect, Subgroup
from yarps_sim.questions.shared.harms import harm_lines
from yarps_sim.questions.shared.many_fights import notes
from yarps_sim.questions.shared.many_fights.danger import Danger
from yarps_sim.questions.shared.many_fights.fights import TunedFight
from yarps_sim.questions.shared.many_fights.means import idle_traits
from yarps_sim.questions.shared.many_fights.versions import Outcome
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.figures import NAMES
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.measures import marked_differences
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import at_least, at_most, is_bound
from yarps_sim.stats.phrases import capitalised, listed, percent_with_error, share, signed

SIDE_BY_SIDE = 3  # variants; more are ranked, and their parts are left to the tables
LARGEST = 4  # variants that are named for each measure, in a ranking
LABELS = {
    "gain": "Party wins",
    **{name: NAMES[name].capitalize() for name in ("unresolved", "any_down", "any_death", "rounds")},
    "swinginess": "Swinginess",
}
UNITS = {"rounds": "rounds", "swinginess": "%"}  # the rest are in points
PARTS = {"opposition": "oppositions", "power": "levels", "build": "builds", "scenario": "scenarios"}


def _scale(name: str) -> int:
    return 1 if name == "rounds" else 100


def _change(effect: Effect, name: str) -> str:
    figure = effect.figure(name)
    if figure is None:
        return "unknown"
    change = signed(figure, _scale(name))
    return f"{change}%" if name == "swinginess" and figure.half_width else change


def _label(part: Subgroup) -> str:
    return capitalised(words.where(part))


def _is_measured(part: Subgroup) -> bool:
    """Whether a subgroup's error is under 100 points. A wider interval allows any change."""
    return part.gain.half_width < 1


def _part_cell(part: Subgroup) -> str:
    return signed(part.gain) if _is_measured(part) else "too few fights"


def _worth_cell(worth: Estimate | None) -> str:
    if worth and is_bound(worth):
        return f"{'over' if math.isfinite(worth.low) else 'under'} {words.bound_of(worth):+.1f}"
    return signed(worth, 1) if worth else "unknown"


@dataclass(repr=False)
class Playtest(Result):
    ruleset: Ruleset
    variants: list[Effect]
    outcomes: list[Outcome]
    asked: int  # made-up fights
    danger: Danger
    runs: int
    seed: int

    @property
    def fights(self) -> list[TunedFight]:
        return [outcome.fight for outcome in self.outcomes]

    @property
    def foregone(self) -> list[str]:
        """The designer's scenarios that could not be tuned, and were played as written."""
        return notes.foregone(self.fights)

    @property
    def scenarios(self) -> list[Scenario]:
        """The fights as they were played, under the old rules."""
        return [outcome.fight.at(outcome.fight.setting) for outcome in self.outcomes]

    @property
    def ranked(self) -> list[Effect]:
        return sorted(self.variants, key=lambda effect: -abs(effect.gain.value))

    @property
    def unit(self) -> str | None:
        foe = self.ruleset.game.maker.standard_foe
        return foe[0] if foe else None

    @property
    def footer(self) -> str:
        return footer(notes.fights_and_runs(self.fights, self.runs), self.seed, self.ruleset)

    def _before(self, name: str) -> float:
        olds = [outcome.old.tuned for outcome in self.outcomes]
        return fmean(score(old) if name == "gain" else old.measure(name).value for old in olds)

    def verdict(self, effect: Effect) -> str:
        return words.verdict(effect, self.unit)

    def findings(self, effect: Effect) -> list[str]:
        return list(words.findings(effect))

    def _harms(self) -> Iterator[str]:
        differences = {effect.name: {**effect.difference, "party": effect.gain} for effect in self.variants}
        return harm_lines(differences, [effect.name for effect in self.variants if effect.is_a_rule])

    def essentials(self) -> list[str]:
        chances = [f"{NAMES[name]} {share(self._before(name))}" for name in ("party", "any_down", "any_death")]
        baseline = f"Baseline: {', '.join(chances)}, {self._before('rounds'):.1f} rounds."
        return notes.headed([baseline, *self._harms()], self.fights, self.danger)

    def _variant_figures(self, effect: Effect) -> Table:
        parts = {
            key: [
                {"name": p.name, "fights": p.fights, "gain": p.gain, "sign": p.sign} for p in effect.parts if p.by == by
            ]
            for by, key in PARTS.items()
        }
        storage = {key: Storage.UNSTABLE if by == "build" else Storage.STORED for by, key in PARTS.items()}
        return {
            "name": effect.name,
            "rank": self.ranked.index(effect) + 1,
            "verdict": self.verdict(effect),
            "findings": self.findings(effect),
            "favours": {1: "party", 0: None, -1: "foes"}[effect.sign],
            "changed": effect.changed,
            "never_fired": effect.never_fired,
            "gain": Marked(effect.gain, "percentage points"),
            "difference": marked_differences(effect.difference),
            "worth": Marked(effect.worth, "amount") if effect.worth and not is_bound(effect.worth) else None,
            "at_least": at_least(effect.worth),
            "at_most": at_most(effect.worth),
            "swinginess": Marked(effect.swinginess, "per cent"),
            "shown": effect.shown,
            **{key: Marked(rows, "percentage points", storage[key]) for key, rows in parts.items()},
            "opposite": [part.name for part in effect.opposite],
        }

    def figures(self) -> Table:
        return {
            **provenance(self.runs, self.seed),
            "system": self.ruleset.game.name,
            "danger": self.danger.name,
            "unit": self.unit,
            "count": len(self.outcomes),
            "before": {name: self._before(name) for name in MEASURES},
            "variants": [self._variant_figures(effect) for effect in self.variants],
            "ranked": [effect.name for effect in self.ranked],
            "fights": [self._about(outcome) for outcome in self.outcomes],
            "foregone": self.foregone,
            "retuned": [fight.written.title for fight in notes.retuned(self.fights)],
        }

    def _about(self, outcome: Outcome) -> Table:
        fight = outcome.fight
        return {
            "fight": fight.written.title,
            "opposition": fight.opposition,
            "points": fight.points,
            "party": ", ".join(group.name for group in fight.written.party),
            "more_foes": fight.setting.more_foes,
            "notches": fight.setting.notches,
            "wins": outcome.old.tuned.measure("party").value,
        }

    def _variant_rows(self) -> Rows:
        rows = []
        for effect in self.variants:
            figures = {name: effect.figure(name) for name in ("gain", *MEASURES, "swinginess")}
            for name, figure in {**figures, "worth": effect.worth}.items():
                if figure:
                    ends = {end: value for end, value in figure.to_dict().items() if math.isfinite(value)}
                    if is_bound(figure):
                        del ends["value"]
                    rows.append({"variant": effect.name, "measure": name, **ends})
        return rows

    def _part_rows(self) -> Rows:
        return [
            {"variant": effect.name, "by": part.by, "part": part.name, "fights": part.fights, **part.gain.to_dict()}
            for effect in self.variants
            for part in effect.parts
        ]

    def _fight_rows(self) -> Rows:
        return [
            {**self._about(outcome), "variant": effect.name, "measure": name, **played.difference[name].to_dict()}
            for outcome in self.outcomes
            for effect, played in zip(self.variants, outcome.new, strict=True)
            for name in ("gain", *MEASURES)
        ]

    def tables(self) -> Tables:
        return {"variants": self._variant_rows, "parts": self._part_rows, "fights": self._fight_rows}

    def _measure_grid(self) -> Grid:
        names = [name for name in LABELS if name != "unresolved" or any(name in e.shown for e in self.variants)]
        before = {name: share(self._before(name)) for name in names if name not in UNITS}
        before |= {"rounds": f"{self._before('rounds'):.1f}"}
        rows = [["", *(LABELS[name] for name in names)], ["Old rules", *(before.get(name, "") for name in names)]]
        few = len(self.variants) <= SIDE_BY_SIDE
        effects = self.variants if few else self.ranked
        rows += [[effect.name, *(_change(effect, name) for name in names)] for effect in effects]
        if any(effect.worth for effect in effects):
            cells = [f"Worth, in {self.unit}s", "", *(_worth_cell(effect.worth) for effect in effects)]
            for row, cell in zip(rows, cells, strict=True):
                row.insert(2, cell)
        header, *body = zip(*rows, strict=True) if few else rows  # a few variants get a column each
        return Grid("Changes, in percentage points or rounds", header, body)

    def _part_grid(self) -> Grid:
        """A table of the gain in each subgroup. Every variant has the same subgroups."""
        rows = [
            [_label(parts[0]), str(parts[0].fights), *map(_part_cell, parts)]
            for parts in zip(*(effect.parts for effect in self.variants), strict=True)
            if parts[0].by != "scenario"
        ]
        return Grid("", ["Change in the party's wins", "Fights", *(effect.name for effect in self.variants)], rows)

    def _scenario_grid(self) -> Grid:
        rows = [
            [
                outcome.fight.written.title,
                percent_with_error(outcome.as_written.measure("party")),
                percent_with_error(outcome.old.tuned.measure("party")) if outcome.fight.is_tuned else "not tuned",
                *(signed(played.difference["gain"]) for played in outcome.new),
            ]
            for outcome in self.outcomes
            if outcome.as_written
        ]
        return Grid(
            "", ["Your scenarios", "Wins as written", "Tuned", *(effect.name for effect in self.variants)], rows
        )

    def _notes(self) -> Iterator[str]:
        yield from notes.how_tuned(self.fights, self.danger, self.asked)
        if any(effect.worth for effect in self.variants):
            yield f"Worth compares a change with one more {self.unit}, in the fights of parties alone."
        if idle := idle_traits([outcome.old for outcome in self.outcomes]):
            yield f"Under the old rules, {words.never_fired(idle)}."

    def _stands_out(self) -> Iterator[str]:
        """The largest change in each measure, and then where the variants depart from their means."""
        if not any(effect.sign for effect in self.variants) and (top := self.ranked[0]).gain.value:
            yield f"Party wins: changed most by {top.name} ({_change(top, 'gain')}), which among so many may be luck."
        for name, label in LABELS.items():
            shown = [
                (effect, figure) for effect in self.variants if name in effect.shown and (figure := effect.figure(name))
            ]
            shown.sort(key=lambda pair: -abs(pair[1].value))
            if largest := [f"{effect.name} ({_change(effect, name)})" for effect, _ in shown[:LARGEST]]:
                yield f"{label}: changed most by {listed(largest)}."
        yield from (f"{effect.name}: {line}" for effect in self.ranked if (line := words.exceptions(effect)))

    def document(self) -> Document:
        blocks: list[Passage] = [self._measure_grid()]
        if len(self.variants) == 1:
            lead = [self.verdict(self.variants[0]), *self.findings(self.variants[0])]
        elif len(self.variants) <= SIDE_BY_SIDE:
            lead = [self.verdict(effect) for effect in self.variants]
            blocks += [Lines(effect.name, self.findings(effect)) for effect in self.variants]
        else:
            moving = sum(bool(effect.sign) for effect in self.variants)
            lead = [f"Of {len(self.variants)} variants, {moving} can be shown to favour a side."]
            lead += [self.verdict(effect) for effect in self.ranked[:SIDE_BY_SIDE] if effect.sign]
            lead += self._harms()
            blocks.append(Lines("What stands out", list(self._stands_out())))
            blocks.append(Lines("What these fights cannot judge", list(words.untested(self.ranked))))
        for index, effect in enumerate(self.variants):
            lead += notes.warnings_brought(self.outcomes, index, effect.name)
        lead = notes.headed([*lead, *notes.played_as_written(self.fights, self.danger)], self.fights, self.danger)
        if len(self.variants) <= SIDE_BY_SIDE and any(effect.changed for effect in self.variants):
            blocks += [self._part_grid(), self._scenario_grid()]
        blocks.append(Lines("", list(self._notes())))
        return Document(f"{self.ruleset.game.title} playtest", lead, blocks, self.footer)

    def _parts_chart(self) -> Chart:
        effect = self.ranked[0]
        parts = [part for part in effect.parts if _is_measured(part)]
        labels = ["All fights", *map(_label, parts)]
        gains = [gain.scaled(100) for gain in (effect.gain, *(part.gain for part in parts))]
        shown = [bool(effect.sign), *(bool(part.sign) for part in parts)]
        x_label = "Change in the party's wins (percentage points)"
        return Intervals(self.verdict(effect), labels, gains, x_label, shown=shown)

    def _measure_chart(self, name: str) -> Chart:
        found = [(effect, figure) for effect in self.variants if (figure := effect.figure(name))]
        found.sort(key=lambda pair: -pair[1].value)
        shown, what = [name in effect.shown for effect, _ in found], LABELS[name].lower()
        title = f"No change shown in {what}"
        if any(shown):
            top, _ = max(compress(found, shown), key=lambda pair: abs(pair[1].value))
            title = f"Largest change in {what}: {top.name}, {_change(top, name)}"
        unit = UNITS.get(name, "percentage points")
        x_label = f"Change in {what}" if unit == what else f"Change in {what} ({unit})"
        changes = [figure.scaled(_scale(name)) for _, figure in found]
        return Intervals(title, [effect.name for effect, _ in found], changes, x_label, shown=shown)

    def charts(self) -> Charts:
        measures = {
            name: partial(self._measure_chart, name)
            for name in LABELS
            if any(effect.figure(name) for effect in self.variants)
        }
        if len(self.variants) == 1:
            return {"parts": self._parts_chart, **measures}
        return {**measures, "parts": self._parts_chart}
