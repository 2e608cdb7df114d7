"""The answer of `balance`: one screen, its tables and its charts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.base.safe_files import write_files
from yarps_sim.questions.balance.drivers import RANKED, Drivers, Interaction, KnobEffect, ranked
from yarps_sim.questions.balance.goals import BalanceGoal, has_goal, status_of
from yarps_sim.questions.balance.knobs import Knob, changes_of
from yarps_sim.questions.balance.measures import MAIN, MEASURES, OF_A_CHANGE, Measured
from yarps_sim.questions.balance.suggestion import SuggestedRules
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT
from yarps_sim.questions.shared.many_fights import notes
from yarps_sim.questions.shared.many_fights.danger import Danger
from yarps_sim.questions.shared.many_fights.measures import (
    BUILD_SHIFT,
    RETUNED_ROUNDS,
    SWINGINESS,
    marked_changes,
    marked_levels,
    measure_called,
)
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN, TunedFight
from yarps_sim.questions.shared.suggestions import to_paste
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance, written
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised, counted, decimals, listed

NAMED_KNOBS = 3  # for each measure, in a sentence
NAMED_PAIRS = 2  # for each measure; the rest are in the table of interactions
CHARTED_TURNS = 16
TOPICS = {  # in a sentence on what drives each
    "rounds": "length",
    "party": "the party's wins",
    "any_down": "going down",
    "any_death": "deaths",
    SWINGINESS: "swinginess",
}


def _level(name: str, figure: Estimate | None) -> str:
    return measure_called(name).level(figure) if figure else "unknown"


def _change(name: str, figure: Estimate | None) -> str:
    return measure_called(name).change(figure) if figure else "unknown"


def _sum_cell(pair: Interaction) -> str:
    """It has no interval, and as many decimals as the excess."""
    scale = measure_called(pair.measure).scale
    places = decimals(scale * pair.excess.value, scale * pair.excess.half_width)
    return f"{scale * pair.summed:+.{places}f}" + ("%" if pair.measure == SWINGINESS else "")


class Searched(NamedTuple):
    fights: int
    sets: int  # that were played
    most_changes: int


@dataclass(repr=False)
class Balance(Result):
    old_rules: Scenario  # with nobody in it
    for_all: Table  # what they say of every hero and every foe
    knobs: list[Knob]
    aims: list[BalanceGoal]
    fights: list[TunedFight]
    danger: Danger
    asked: int  # made-up fights
    runs: int
    seed: int
    baseline: Measured
    drivers: Drivers  # after a search, the effects are those in the search's fights
    suggestions: list[SuggestedRules]
    searched: Searched | None
    cautions: list[str]  # about old rules that keep the goals

    @property
    def effects(self) -> list[KnobEffect]:
        return self.drivers.effects

    @property
    def interactions(self) -> list[Interaction]:
        return self.drivers.interactions

    @property
    def goal(self) -> str:
        return listed([aim.text for aim in self.aims], len(self.aims))

    @property
    def status(self) -> str | None:
        """Whether the old rules keep the goals."""
        return status_of(self.aims, self.baseline) if self.aims else None

    @property
    def as_written(self) -> bool:
        """Whether the goals were judged on the designer's scenarios as they are written."""
        return all(fight.stays_as_written for fight in self.fights)

    @property
    def footer(self) -> str:
        noun = "scenario" if self.as_written else f"{self.danger.name} fight"
        return footer(notes.fights_and_runs(self.fights, [self.runs], noun), self.seed, self.old_rules.ruleset)

    def to_toml(self) -> str:
        """A rules file with the first suggestion, on top of any old rules that were changed."""
        if not self.aims:
            raise InputError("without a goal there is no suggestion to write.")
        first = self.suggestions[0].changes if self.suggestions else {}
        whole = self.old_rules.set(first).to_dict()
        kept = {key: whole[key] for key in ("rules", "traits") if key in whole}
        comments = [f"# {' '.join(line.split())}" for line in (self.verdict[0], self.footer)]
        return "\n".join([*comments, to_toml(kept | self.for_all)])

    def save(self, file: str | os.PathLike[str], force: bool = False) -> None:
        """Write the first suggestion as a rules file."""
        write_files({Path(file): self.to_toml().encode()}, force)

    def _drives(self, measure: str) -> str:
        topic = TOPICS[measure]
        shown = [some for some in ranked(self.effects, measure) if any(measure in one.shown for one in some)]
        if not shown:
            return f"No knob is shown to change {topic}."
        top = max(shown[0], key=lambda effect: effect.standing(measure))
        figure = top.difference[measure]
        assert figure
        effect = measure_called(measure).change_in_words(figure)
        value = top.turn.value
        setting = f"when {'on' if value else 'off'}" if isinstance(value, bool) else f"at {written(value)}"
        first = f"{top.turn.name} ({effect} {setting})"
        rest = [some[0].turn.name for some in shown[1:NAMED_KNOBS]]
        return f"{capitalised(topic)}: driven most by {first}" + (f", then {listed(rest)}." if rest else ".")

    def _as_they_stand(self) -> str:
        measures = dict.fromkeys(aim.measure for aim in self.aims if aim.measure not in OF_A_CHANGE) or MAIN
        return ", ".join(
            f"{measure_called(name).words} {_level(name, self.baseline.result[name])}" for name in measures
        )

    @property
    def verdict(self) -> list[str]:
        return notes.headed(self._findings(), self.fights, self.danger)

    def essentials(self) -> list[str]:
        return notes.about_retuning(self.fights, self.danger)

    def _findings(self) -> list[str]:
        if not self.searched:
            drives = [self._drives(measure) for measure in RANKED]
            kept = f"No change is needed: the old rules already keep {self.goal} ({self._as_they_stand()})."
            return [kept, *self.cautions, *drives] if self.aims else drives
        first = self.suggestions[0]
        how = "miss" if self.status == BROKEN else "are within sampling error of"
        missed = [aim.text for aim in self.aims if aim.status(self.baseline) == self.status]
        stands = f"The old rules {how} {listed(missed)} ({self._as_they_stand()})."
        if self.status == KEPT:
            stands = f"But the old rules keep every goal too ({self._as_they_stand()})."
        if first.status == KEPT:
            return [f'"{first.words}" is the smallest change found that keeps {self.goal}.', stands]
        if first.status == CLOSE and (unknown := first.not_measured):
            return [f'These fights cannot tell whether "{first.words}" keeps {listed(unknown)}.', stands]
        if first.status == CLOSE:
            unsure = listed(first.goals_that_are(CLOSE))
            more = "More --fights would narrow it." if self.asked else "More --runs would narrow it."
            return [f'"{first.words}" may keep every goal, but {unsure} is too close to call.', stands, more]
        limit = counted(self.searched.most_changes, "knob")
        gives_way = listed(first.goals_that_are(BROKEN))
        best = f'The best trade-off is "{first.words}", which gives way on {gives_way}.'
        wanted = [aim for aim in self.aims if aim.status(self.baseline) != KEPT]
        if not any(aim.is_nearer(one.measured) for aim in wanted for one in self.suggestions):
            best = "None is shown to come nearer than the old rules."
        return [f"No change of up to {limit} was found that keeps {self.goal}. {best}", stands]

    def _effect_figures(self, effect: KnobEffect) -> Table:
        return {
            "value": effect.turn.value,
            "difference": marked_changes(effect.difference),
            "shown": effect.shown,
        }

    def figures(self) -> Table:
        knobs = [
            {
                "path": knob.path,
                "values": knob.values,
                "effects": [self._effect_figures(effect) for effect in self.effects if effect.turn.path == knob.path],
            }
            for knob in self.knobs
        ]
        interactions = [
            {
                "changes": changes_of(one.turns),
                "measure": one.measure,
                "sum": one.summed,
                "excess": measure_called(one.measure).marked_change(one.excess),
            }
            for one in self.interactions
        ]
        return {
            **provenance(self.runs, self.seed),
            "system": self.old_rules.game.name,
            "danger": self.danger.name,
            "as_written": self.as_written,
            "retuned": [fight.written.title for fight in notes.retuned(self.fights)],
            "count": len(self.fights),
            "goal": [aim.text for aim in self.aims],
            "status": self.status,
            "before": marked_levels({k: v for k, v in self.baseline.result.items() if k not in OF_A_CHANGE}),
            "roles": self.baseline.roles.figures() if self.baseline.roles else [],
            "knobs": knobs,
            "ranked": {name: [some[0].turn.path for some in ranked(self.effects, name)] for name in self._ranked_for},
            "interactions": Marked(interactions, storage=Storage.UNSTABLE),
            "suggestions": [suggestion.figures() for suggestion in self.suggestions],
        }

    @property
    def _ranked_for(self) -> list[str]:
        return [name for name in RANKED if any(effect.difference[name] for effect in self.effects)]

    def _by_knob(self, measure: str) -> Panel:
        """Each turn's effects, with the knob that does most to that measure first."""
        lines = [
            PanelLine(
                capitalised(effect.turn.label),
                effect.difference.get,
                {"knob": effect.turn.path, "at": effect.turn.value, "measure": measure, "rank": rank},
                shown=effect.shown,
            )
            for rank, some in enumerate(ranked(self.effects, measure), 1)
            for effect in some
        ]
        old = PanelLine("Old rules", {name: self.baseline.result[name] for name in MAIN}.get)
        return Panel("", list(map(measure_called, RANKED)), lines, of_changes=True, baseline=old)

    def _effect_rows(self) -> Rows:
        return [row for name in self._ranked_for for row in self._by_knob(name).only([name]).rows()]

    def _interaction_rows(self) -> Rows:
        return [
            {"first": one.turns[0].label, "second": one.turns[1].label, "measure": one.measure, "sum": one.summed}
            | one.excess.to_dict()
            for one in self.interactions
        ]

    def _suggestion_rows(self) -> Rows:
        return [
            {"change": one.words, "line": one.line, "status": one.status, "measure": name, **level.to_dict()}
            | {f"difference_{end}".removesuffix("_value"): value for end, value in change.to_dict().items()}
            for one in self.suggestions
            for name in MEASURES
            if (level := one.result[name]) and (change := one.difference[name])
        ]

    def tables(self) -> Tables:
        if self.searched:
            return {"suggestions": self._suggestion_rows, "knobs": self._effect_rows}
        return {"knobs": self._effect_rows, "interactions": self._interaction_rows}

    def _pair_grid(self) -> Grid:
        by_measure = groupby(self.interactions, lambda one: one.measure)
        rows = [
            [
                capitalised(" with ".join(turn.label for turn in one.turns)),
                measure_called(one.measure).heading,
                _sum_cell(one),
                _change(one.measure, one.excess),
            ]
            for _, some in by_measure
            for one in islice(some, NAMED_PAIRS)
        ]
        return Grid(
            "Pairs that do not add up", ["", "Measure", "Sum of the two", "Together, beyond that"], rows, (0, 1)
        )

    def _about_pairs(self) -> Iterator[str]:
        if not (paired := self.drivers.paired):
            return
        which = "The knobs" if len(paired) == len(self.knobs) else f"The {len(paired)} strongest knobs"
        tried = f"{which} were tried in pairs, each at its strongest value."
        pairs = len({one.turns for one in self.interactions})
        if not pairs:
            yield f"{tried} No pair is shown to differ from the sum of its two."
        else:
            yield f"{tried} Shown not to add up: {counted(pairs, 'pair')}, all in the table `interactions`."

    def _suggestion_grids(self) -> Iterator[Grid]:
        def is_worth_a_row(name: str) -> bool:
            if name in (*MAIN, RETUNED_ROUNDS, *OF_A_CHANGE) or has_goal(self.aims, name):
                return True
            changes = (one.difference[name] for one in self.suggestions)
            return name == "unresolved" and any(change and change.sign for change in changes)

        numbers = [str(number) for number in range(1, len(self.suggestions) + 1)]
        rows = [[f"{number}. {one.words}", one.status] for number, one in zip(numbers, self.suggestions, strict=True)]
        yield Grid("", ["Any one of these", "Goals"], rows, (0, 1))
        rows = []
        for name in filter(is_worth_a_row, MEASURES):
            changes = [_change(name, one.difference[name]) for one in self.suggestions]
            if name in OF_A_CHANGE:
                rows.append([measure_called(name).heading, "", *changes])
                continue
            levels = (_level(name, one.result[name]) for one in self.suggestions)
            rows += [[measure_called(name).heading, _level(name, self.baseline.result[name]), *levels]]
            rows += [["… change", "", *changes]]
        yield Grid("", ["", "Old rules", *numbers], rows)

    def _about_the_search(self) -> Iterator[str]:
        assert self.searched
        sets = f"{counted(self.searched.sets, 'change')} of {counted(len(self.knobs), 'knob')}"
        if self.asked:
            same = " Your scenarios were in both." if any(fight.opposition == OWN for fight in self.fights) else ""
            yield f"The search played {sets} on {self.searched.fights} other fights, and on other dice.{same}"
        else:
            yield f"The search played {sets} on the same scenarios, and on other dice."
        yield notes.about_retuned_rounds(one.difference[RETUNED_ROUNDS] for one in self.suggestions)
        if self.baseline.roles:
            yield notes.ABOUT_ROLE_GAP
        if any(one.result[BUILD_SHIFT] for one in self.suggestions):
            yield "Build shift is the most that one role gains or loses against the rest, in points of wins."

    def document(self) -> Document:
        lines = list(notes.how_tuned(self.fights, self.danger, self.asked))
        if self.searched:
            numbered = enumerate(self.suggestions, 1)
            found = [f"({number}) {line}" for number, one in numbered for line in one.findings()]
            pasted = to_paste([one.changes for one in self.suggestions])
            blocks: list[Passage] = [*self._suggestion_grids(), Lines("To watch", found), pasted]
            lines += self._about_the_search()
            known = [one.difference[SWINGINESS] for one in self.suggestions]
        else:
            blocks = [self._by_knob(RANKED[0]).grid("Changes, in rounds or percentage points"), self._pair_grid()]
            lines += self._about_pairs()
            known = [effect.difference[SWINGINESS] for effect in self.effects]
        if not all(known):
            more = "--fights" if self.asked else "--runs"
            lines.append(f"Swinginess is unknown where too few of the fights are in doubt. More {more} may show it.")
        lead = [*self.verdict, *notes.played_as_written(self.fights, self.danger)]
        return Document(f"{self.old_rules.game.title} balance", lead, [*blocks, Lines("", lines)], self.footer)

    def _tornado(self, measure: str) -> Chart:
        """Each knob's least and greatest effect, side by side, with the strongest knob on top."""
        panel, lines = self._by_knob(measure), []
        for _, some in groupby(panel.known(measure), lambda pair: pair[0].columns["knob"]):
            by_size = [line for line, _ in sorted(some, key=lambda pair: pair[1].value)]
            lines += by_size if len(by_size) < 2 else [by_size[0], by_size[-1]]
        axis = measure_called(measure).axis(of_changes=True)
        if len(lines) > CHARTED_TURNS:
            axis += ", for the strongest knobs"
        return panel.with_lines(lines[:CHARTED_TURNS]).chart(measure, self._drives(measure), axis)

    def _suggestion_chart(self) -> Chart:
        name = next((aim.measure for aim in self.aims if aim.measure != BUILD_SHIFT), MAIN[0])
        lines = [PanelLine(one.words, one.difference.get) for one in self.suggestions]
        return Panel("", [measure_called(name)], lines, of_changes=True).chart(name, self._findings()[0])

    def charts(self) -> Charts:
        tornadoes = {name: partial(self._tornado, name) for name in self._ranked_for}
        return {"suggestions": self._suggestion_chart, **tornadoes} if self.searched else tornadoes
