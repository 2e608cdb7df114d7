"""The result of a playtest: one screen, its tables and its charts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from yarps_sim.base.names import Table
from yarps_sim.questions.playtest import fairness, words
from yarps_sim.questions.playtest.effects import DIFFERENCES, MEASURES, Effect, Subgroup
from yarps_sim.questions.shared.harms import baseline_in_words, harm_lines
from yarps_sim.questions.shared.many_fights import notes
from yarps_sim.questions.shared.many_fights.danger import Danger
from yarps_sim.questions.shared.many_fights.means import idle_traits
from yarps_sim.questions.shared.many_fights.measures import (
    GAIN,
    RETUNED_ROUNDS,
    ROLE_GAP,
    SWINGINESS,
    marked_changes,
    measure_called,
)
from yarps_sim.questions.shared.many_fights.roles import RoleGain, Roles
from yarps_sim.questions.shared.many_fights.tuned_fight import TunedFight
from yarps_sim.questions.shared.many_fights.versions import Outcome
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import at_least, at_most, is_bound
from yarps_sim.stats.phrases import capitalised, listed, percent_with_error, signed

SIDE_BY_SIDE = 3  # variants; more are ranked, and their parts are left to the tables
LARGEST = 4  # variants that are named for each measure, in a ranking
SHOWN = (GAIN, "unresolved", "any_down", "any_death", "rounds", RETUNED_ROUNDS, SWINGINESS, ROLE_GAP)
PARTS = {"opposition": "oppositions", "power": "levels", "build": "builds", "scenario": "scenarios"}


def _label(part: Subgroup) -> str:
    return capitalised(words.where(part))


def _is_measured(part: Subgroup) -> bool:
    """Whether a subgroup's error is under 100 points. A wider interval allows any change."""
    return part.gain.half_width < 1


def _part_cell(part: Subgroup) -> str:
    return signed(part.gain) if _is_measured(part) else "too few fights"


def _worth_cell(worth: Estimate) -> str:
    if is_bound(worth):
        return f"{'over' if math.isfinite(worth.low) else 'under'} {words.bound_of(worth):+.1f}"
    return signed(worth, 1)


@dataclass(repr=False)
class Playtest(Result):
    ruleset: Ruleset
    variants: list[Effect]
    outcomes: list[Outcome]
    old_roles: Roles | None
    asked: int  # made-up fights
    danger: Danger
    seed: int

    @property
    def runs(self) -> int:
        """The most that any fight had."""
        return max(max(outcome.runs, outcome.most_runs) for outcome in self.outcomes)

    @property
    def roles(self) -> list[RoleGain]:
        return self.old_roles.at_each_level if self.old_roles else []

    @property
    def each_role(self) -> list[Table]:
        return fairness.each_role(self.old_roles) if self.old_roles else []

    @property
    def role_gap(self) -> Estimate | None:
        return self.old_roles.gap if self.old_roles else None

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
        return [fight.at(fight.setting).following(fight.plan) for fight in self.fights]

    @property
    def ranked(self) -> list[Effect]:
        return sorted(self.variants, key=lambda effect: -abs(effect.gain.value))

    @property
    def unit(self) -> str | None:
        foe = self.ruleset.game.maker.standard_foe
        return foe[0] if foe else None

    @property
    def footer(self) -> str:
        runs = [self.runs, *(outcome.runs for outcome in self.outcomes)]
        return footer(notes.fights_and_runs(self.fights, runs), self.seed, self.ruleset)

    def _before(self, name: str) -> Estimate | None:
        """A figure under the old rules. The fights were tuned to it, so its error is of no interest."""
        if name == ROLE_GAP:
            return self.role_gap
        if name not in (GAIN, *MEASURES):
            return None
        olds = [outcome.old.tuned for outcome in self.outcomes]
        return Estimate.exact(fmean(score(old) if name == GAIN else old.measure(name).value for old in olds))

    @property
    def _baseline(self) -> dict[str, Estimate]:
        return {name: figure for name in MEASURES if (figure := self._before(name))}

    def verdict(self, effect: Effect) -> str:
        return words.verdict(effect, self.unit)

    def findings(self, effect: Effect) -> list[str]:
        return list(words.findings(effect))

    def _harms(self) -> Iterator[str]:
        differences = {effect.name: {**effect.difference, "party": effect.gain} for effect in self.variants}
        return harm_lines(differences, [effect.name for effect in self.variants if effect.is_a_rule])

    def essentials(self) -> list[str]:
        baseline = baseline_in_words(self._baseline.__getitem__)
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
            "difference": marked_changes({name: effect.figure(name) for name in DIFFERENCES}),
            "worth": Marked(effect.worth, "amount") if effect.worth and not is_bound(effect.worth) else None,
            "at_least": at_least(effect.worth),
            "at_most": at_most(effect.worth),
            "swinginess": Marked(effect.swinginess, "per cent"),
            "shown": effect.shown,
            **{key: Marked(rows, "percentage points", storage[key]) for key, rows in parts.items()},
            "roles": effect.roles.figures() if effect.roles else [],
            "opposite": [part.name for part in effect.opposite],
        }

    def figures(self) -> Table:
        return {
            **provenance(self.runs, self.seed),
            "system": self.ruleset.game.name,
            "danger": self.danger.name,
            "unit": self.unit,
            "count": len(self.outcomes),
            "before": {name: figure.value for name, figure in self._baseline.items()},
            "roles": self.old_roles.figures() if self.old_roles else [],
            "role_gap": Marked(self.role_gap, "percentage points"),
            "each_role": Marked(self.each_role, "percentage points"),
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
            "plan": fight.plan.words,
            "wins": outcome.old.tuned.measure("party").value,
        }

    def _panel(self, effects: Sequence[Effect], names: Iterable[str] = SHOWN) -> Panel:
        worth = Measure("worth", f"worth, in {self.unit}s", MORE_IS_BETTER, "change", _worth_cell)
        measures = [worth if name == "worth" else measure_called(name) for name in names]
        lines = [PanelLine(one.name, one.figure, {"variant": one.name}, shown=one.shown) for one in effects]
        return Panel("", measures, lines, of_changes=True, baseline=PanelLine("Old rules", self._before))

    def _variant_rows(self) -> Rows:
        return self._panel(self.variants, (GAIN, *DIFFERENCES, SWINGINESS, "worth")).rows()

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

    def _role_rows(self) -> Rows:
        each = [("Old rules", self.old_roles), *((effect.name, effect.roles) for effect in self.variants)]
        return [{"variant": name, **row} for name, roles in each if roles for row in fairness.rows(roles)]

    def tables(self) -> Tables:
        of_roles = {"roles": self._role_rows} if self.old_roles else {}
        if not self.variants:
            return {**of_roles, "fights": lambda: list(map(self._about, self.outcomes))}
        return {"variants": self._variant_rows, "parts": self._part_rows, "fights": self._fight_rows, **of_roles}

    def _measure_grid(self) -> Grid:
        left_out = {
            "worth": not any(effect.worth for effect in self.variants),
            "unresolved": not any("unresolved" in effect.shown for effect in self.variants),
            ROLE_GAP: not self.old_roles,
        }
        names = [name for name in (GAIN, "worth", *SHOWN[1:]) if not left_out.get(name)]
        few = len(self.variants) <= SIDE_BY_SIDE  # they get a column each
        panel = self._panel(self.variants if few else self.ranked, names)
        return panel.grid("Changes, in percentage points or rounds", turned=few)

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
        if self.variants:
            yield notes.about_retuned_rounds(effect.figure(RETUNED_ROUNDS) for effect in self.variants)
        if self.old_roles:
            yield notes.ABOUT_ROLE_GAP if self.variants else fairness.METHOD
        if idle := idle_traits([outcome.old for outcome in self.outcomes]):
            yield f"Under the old rules, {words.never_fired(idle)}."

    def _stands_out(self) -> Iterator[str]:
        """The largest change in each measure, and then where the variants depart from their means."""
        if not any(effect.sign for effect in self.variants) and (top := self.ranked[0]).gain.value:
            yield f"Party wins: changed most by {top.name} ({signed(top.gain)}), which among so many may be luck."
        panel = self._panel(self.variants)
        for measure in map(measure_called, SHOWN):
            if largest := [f"{one.label} ({measure.change(by)})" for one, by in panel.largest(measure.name)[:LARGEST]]:
                yield f"{measure.heading}: changed most by {listed(largest)}."
        yield from (f"{effect.name}: {line}" for effect in self.ranked if (line := words.exceptions(effect)))

    def _as_it_is(self) -> tuple[list[str], list[Passage]]:
        blocks: list[Passage] = [*(fairness.grids(self.old_roles) if self.old_roles else ()), self._scenario_grid()]
        if self.old_roles:
            lead = fairness.verdict(self.old_roles)
        elif len(self.ruleset.game.maker.roles) < 2:
            lead = ["This game's made-up heroes have only one role, so there is none to compare it with."]
        else:
            lead = ["Too few of these fights have a party to compare the roles. Raise --fights."]
        return [*lead, baseline_in_words(self._baseline.__getitem__)], blocks

    def _under_variants(self) -> tuple[list[str], list[Passage]]:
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
        if len(self.variants) <= SIDE_BY_SIDE and any(effect.changed for effect in self.variants):
            blocks += [self._part_grid(), self._scenario_grid()]
        return lead, blocks

    def document(self) -> Document:
        lead, blocks = self._under_variants() if self.variants else self._as_it_is()
        lead = notes.headed([*lead, *notes.played_as_written(self.fights, self.danger)], self.fights, self.danger)
        blocks.append(Lines("", list(self._notes())))
        return Document(f"{self.ruleset.game.title} playtest", lead, blocks, self.footer)

    def _parts_chart(self) -> Chart:
        effect = self.ranked[0]
        lines = [PanelLine("All fights", effect.figure, shown=effect.shown)]
        for part in filter(_is_measured, effect.parts):
            lines.append(PanelLine(_label(part), {GAIN: part.gain}.get, shown=[GAIN] if part.sign else []))
        return self._panel([]).with_lines(lines).chart(GAIN, self.verdict(effect))

    def _measure_chart(self, name: str) -> Chart:
        panel = self._panel(self.variants)
        by_size = sorted(panel.known(name), key=lambda pair: -pair[1].value)
        return panel.with_lines(line for line, _ in by_size).chart(name)

    def charts(self) -> Charts:
        of_roles = {"roles": partial(fairness.chart, self.old_roles, bool(self.variants))} if self.old_roles else {}
        if not self.variants:
            return of_roles
        measures = {name: partial(self._measure_chart, name) for name in self._panel(self.variants).charts()}
        if len(self.variants) == 1:
            return {"parts": self._parts_chart, **measures, **of_roles}
        return {**measures, "parts": self._parts_chart, **of_roles}
