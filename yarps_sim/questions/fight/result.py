"""A fight's result: who wins, how fast, at what cost to whom."""

from yarps_sim.base.names import Table
from yarps_sim.questions.fight import charts as fight_charts
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.figures import FightFigures
from yarps_sim.questions.shared.course.measures import OF_THE_FIGHT
from yarps_sim.questions.shared.target_words import plan_in_words, target_figures
from yarps_sim.results.document import Document
from yarps_sim.results.marks import Marked, detail
from yarps_sim.results.measures import marked_measures
from yarps_sim.results.result import Charts, Result, changed_rules, provenance
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.stats.estimates import Estimate


class FightResult(FightFigures, Result):
    @property
    def focus(self) -> "FightResult | None":
        """The same fight at its worst for the party, where the scenario leaves the foes' targets open."""
        return None

    @property
    def plan(self) -> Plan:
        """How the heroes play, in `words` and as `changes`. It has neither where the usual play stands."""
        return self.scenario.plan

    def figures(self) -> Table:
        known = self.runs != 0  # an encounter that no day reached has no figures
        combatants = [risk.figures() for risk in self.combatants]
        figures: Table = {
            "title": self.title,
            "system": self.scenario.game.name,
            **provenance(self.runs, self.seed),
            "changed_rules": changed_rules([self.scenario.ruleset]),
            "outcomes": marked_measures(self.outcomes),
            "endings": marked_measures(self.endings),
            **{name: self.measure(name) for name in ("defeat", "wipe", "any_down", "any_death")},
            "danger": self.danger if known else None,
            "danger_reason": self.danger_reason if known else None,
            "rounds": Marked(vars(self.rounds), "amount"),
            "coin": detail(self.coin),
            "fallen": detail([Estimate(row["value"], row["low"], row["high"]) for row in self.fallen_rows()]),
            "combatants": detail(combatants),
        }
        if ("followed",) in self.tally:
            figures |= marked_measures({name: self.measure(name) for name in OF_THE_FIGHT})
            figures["combatants"] = detail(self.course.added_to(combatants))
        if self.index is None:
            figures["plan"] = {"words": plan_in_words(self.scenario), "changes": self.plan.changes}
        if not self.is_day:
            figures["targets"] = target_figures(self.scenario, self.index or 0)
        if self.traits:
            figures["traits"] = self.traits
        if known and self.index is not None:
            figures["start"] = self.start_rows()
        if self.is_day:
            figures["encounters"] = [
                {"name": part.title, "reached": self.reached(part), "result": part} for part in self.encounters
            ]
        if self.is_day and self.scenario.routes:
            figures["route"] = self.scenario.route
        if self.is_day and any(one.circumstances.goes_on for one in self.scenario.encounters):
            figures["went_on"] = self.went_on
        if self.readings:
            figures["readings"] = self.readings.figures()
        return figures

    def document(self) -> Document:
        return fight_view.document(self)

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), **fight_charts.charts(self)}
