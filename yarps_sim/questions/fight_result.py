"""A fight's result: who wins, how fast, at what cost to whom."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from yarps_sim.base.names import Table
from yarps_sim.engine.combat import FOES, OUTCOMES, PARTY, SIDES, Combat, Member
from yarps_sim.engine.tally import Tally
from yarps_sim.questions import fight_view
from yarps_sim.results.document import Document
from yarps_sim.results.figures import Figures
from yarps_sim.results.result import Charts, Result, Rows, Tables, changed_rules, footer, provenance
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate

if TYPE_CHECKING:
    from yarps_sim.questions.readings import Readings


@dataclass(frozen=True)
class Risk:
    """One combatant's chance of ending in each state: down, dead, and what else the game has."""

    name: str
    side: str
    group: str
    chances: dict[str, Estimate]
    counts: dict[str, float]

    def __getattr__(self, state: str) -> Estimate:
        if state.startswith("_") or state not in self.chances:
            raise AttributeError(state)
        return self.chances[state]


class FightResult(Figures, Result):
    """Of a fight or a whole day; or, with `index`, of one encounter on the days that reached it."""

    readings: Readings | None = None

    def __init__(
        self, scenario: Scenario, tallies: list[Tally], runs: int | None, seed: int, index: int | None = None
    ) -> None:
        super().__init__(tallies[0], runs, scenario.ruleset.rules.danger)
        self.scenario, self.tallies, self.seed, self.index = scenario, tallies, seed, index
        self.is_day = index is None and scenario.is_series

    @property
    def method(self) -> str:
        return "exact" if self.runs is None else "simulated"

    @property
    def title(self) -> str:
        return self.scenario.title if self.index is None else self.scenario.encounters[self.index].name

    @property
    def footer(self) -> str:
        return footer(self.runs, self.seed, self.scenario.ruleset)

    @cached_property
    def encounters(self) -> list[FightResult]:
        tallies = self.tallies[-len(self.scenario.plan) :] if self.is_day else []
        return [FightResult(self.scenario, [t], self.runs and t["runs",], self.seed, i) for i, t in enumerate(tallies)]

    def reached(self, encounter: FightResult) -> Estimate:
        return self.chance(encounter.tally["runs",]) if encounter.index else Estimate.exact(1.0)

    @property
    def focus(self) -> FightResult | None:
        """The same fight if the foes pick the weakest, where the scenario leaves that open."""
        return None

    @property
    def combat(self) -> Combat[Any]:
        return self.scenario.plan[self.index or 0]

    def _members(self) -> Iterator[tuple[Member, str, list[Tally]]]:
        """Each combatant, his group's name, and the tallies that count him."""
        parts = self.encounters or [self]
        for part in parts:
            for side in (PARTY, FOES) if part is parts[0] else (FOES,):
                groups = [
                    g.name for g in part.scenario.encounters[part.index or 0].sides[side] for _ in range(g.sheet.count)
                ]
                where = f"{part.title}: " if side == FOES and len(parts) > 1 else ""
                for member, group in zip(part.combat.sides[side], groups, strict=True):
                    yield (member, f"{where}\0{group}", [own.tally for own in (parts if side == PARTY else [part])])

    @cached_property
    def combatants(self) -> list[Risk]:
        risks = []
        for member, group, tallies in self._members():
            counts = {
                s: sum(tally[s, member.side, member.place] for tally in tallies) for s in self.scenario.game.states
            }
            if len(tallies) > 1:  # he can go down more than once in a day, and if conjured die more than once
                repeated = counts if member.conjured else ["down"]
                counts |= {state: self.tally[state, PARTY, member.place] for state in repeated}
            where, _, name = group.partition("\0")
            chances = {state: self.chance(count) for state, count in counts.items()}
            risks.append(Risk(where + member.name, SIDES[member.side], where + name, chances, counts))
        return risks

    def _each(self) -> Iterator[tuple[Table, Member]]:
        for risk, (member, _, _) in zip(self.combatants, self._members(), strict=True):
            yield {"combatant": risk.name, "group": risk.group, "side": risk.side}, member

    def _summary_rows(self) -> Rows:
        return [{"measure": name, **figure.to_dict()} for name, figure in self.summary().items()]

    def _length_rows(self) -> Rows:
        return [
            {"outcome": OUTCOMES[o], "rounds": rounds, **self.chance(n).to_dict()} for o, rounds, n in self._lengths
        ]

    def _fallen_rows(self) -> Rows:
        party = sum(not member.conjured for member in self.combat.sides[PARTY])
        return [{"fallen": n, **self.chance(self.tally["fallen", n]).to_dict()} for n in range(party + 1)]

    def _risk_rows(self) -> Rows:
        return [
            {"combatant": risk.name, "group": risk.group, "side": risk.side, "state": state, **chance.to_dict()}
            for risk in self.combatants
            for state, chance in risk.chances.items()
        ]

    def _left_rows(self) -> Rows:
        """Means over his side's wins; the fallen have 0."""
        rows, wins = [], [self.count(side) for side in SIDES]
        for who, member in self._each():
            for stat in self.combat.WORN if wins[member.side] else ():
                key, start = (member.side, member.place, stat), self.combat.stats(member)[stat]
                if ("left", *key) in self.tally or (start and stat in self.combat.changing(member.side)):
                    rows.append(
                        {**who, "stat": stat, "mean": float(f"{self.tally['left', *key] / wins[member.side]:.12g}")}
                    )
        return rows

    def _attack_rows(self) -> Rows:
        kinds = [kind for kind in ("attacks", "hits") if self.tally.under(kind)]
        return [
            {**who, **{k: self.per_fight(self.tally[k, m.side, m.place]) for k in kinds}} for who, m in self._each()
        ]

    def _threat_rows(self) -> Rows:
        rows, noted = [], dict[tuple[int, int], list[tuple[int, float]]]()
        for (side, place, value), count in sorted(self.tally.under("threat").items()):
            noted.setdefault((side, place), []).append((value, count / self.tally["attacks", side, place]))
        for who, member in self._each():
            roll = self.combat.threat_roll(member)
            pairs = (
                zip(roll.values.tolist(), roll.chances.tolist(), strict=True)
                if roll
                else noted.get((member.side, member.place), [])
            )
            rows += [{**who, "threat": value, "chance": chance} for value, chance in pairs]
        return rows

    def _flow_rows(self) -> Rows:
        """What attacks took from each, in an average fight. Armour is tallied for a whole side."""
        rows = [
            {**who, "into": stat, "mean": self.per_fight(lost)}
            for who, member in self._each()
            for stat in self.combat.WORN
            if stat != "spell_points" and (lost := self.tally["lost", member.side, member.place, stat]) > 1e-12
        ]
        stopped = ((SIDES[side], amount) for (side,), amount in sorted(self.tally.under("armour").items()) if amount)
        return rows + [
            {"combatant": "", "group": "", "side": side, "into": "armour", "mean": self.per_fight(n)}
            for side, n in stopped
        ]

    def _by_encounter(self, table: str) -> Rows:
        return [
            {"encounter": part.title, **row} for part in self.encounters if part.runs != 0 for row in part.rows(table)
        ]

    def tables(self) -> Tables:
        whole = {
            "summary": self._summary_rows,
            "lengths": self._length_rows,
            "fallen": self._fallen_rows,
            "combatants": self._risk_rows,
        }
        each = {
            "left": self._left_rows,
            "attacks": self._attack_rows,
            "threat": self._threat_rows,
            "flow": self._flow_rows,
        }
        if "toughness" not in self.combat.WORN:
            del each["threat"]
        if self.is_day:
            each = {name: partial(self._by_encounter, name) for name in each}
            each["encounters"] = partial(self._by_encounter, "summary")
        return {**whole, **each, **({"readings": self.readings.rows} if self.readings else {})}

    def figures(self) -> Table:
        known = self.runs != 0  # an encounter that no day reached has no figures
        figures: Table = {
            "title": self.title,
            "system": self.scenario.game.name,
            **provenance(self.runs, self.seed),
            "changed_rules": changed_rules([self.scenario.ruleset]),
            "outcomes": self.outcomes,
            **{name: self.measure(name) for name in ("defeat", "wipe", "any_down", "any_death")},
            "danger": self.danger if known else None,
            "danger_reason": self.danger_reason if known else None,
            "rounds": asdict(self.rounds),
            "coin": self.coin,
            "fallen": [{key: row[key] for key in ("value", "low", "high")} for row in self._fallen_rows()],
            "combatants": [{"name": risk.name, "side": risk.side, **risk.chances} for risk in self.combatants],
        }
        if self.is_day:
            figures["encounters"] = [
                {"name": e.title, "reached": self.reached(e), "result": e} for e in self.encounters
            ]
        if self.focus:
            figures["focus"] = self.focus
        if self.readings:
            figures["readings"] = self.readings.figures()
        return figures

    def document(self) -> Document:
        return fight_view.document(self)

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), **fight_view.charts(self)}
