"""The worst that the foes can do by their choice of target."""

from collections.abc import Iterable

from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.conduct import TACTICS
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.results.figures import Figures
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import percent

MOST_VICTIMS = 10  # of a larger party, those most at risk as it is
IN_WORDS = {"weakest": "pick on the weakest", "sensible": "gang up on the most dangerous"}


class WorstCase(FightResult):
    target = ""  # one of IN_WORDS, or the hero on whom the foes gang up before they turn to the weakest
    changes: Table | None = None  # to the scenario, where this is its whole result

    @property
    def victim(self) -> str:
        return self.heroes[0].name if self.target in IN_WORDS else self.target

    def figures(self) -> Table:
        return {**super().figures(), "target": self.target, "victim": self.victim, "changes": self.changes}

    def told(self, usual: Figures, with_victims_risk: bool = True) -> str:
        """Describe it, in words that follow "Worst case: "."""
        if self.severity <= usual.severity:
            return "the foes gain nothing by ganging up."
        tactic = IN_WORDS.get(self.target, f"gang up on {self.target} and then the weakest")
        text = f"if the foes {tactic}, it is {self.danger}: {self.danger_reason}"
        if self.danger_measure not in ("foes", "defeat"):
            text += f", and the party wins {percent(self.measure('party'))}"
        if not with_victims_risk:
            return f"{text}."
        # A guest who is in several encounters has a risk in each.
        party = (risk for risk in self.combatants if risk.side == "party")
        risks = [risk for risk in party if self.victim in (risk.name, risk.group, risk.group.partition(": ")[2])]
        down, dead = (max((risk.chances[state] for risk in risks), key=float) for state in ("down", "dead"))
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


def victims(scenario: Scenario) -> list[str]:
    """The groups on whom the foes could gang up: heroes, npcs and guests."""
    groups = (group for encounter in scenario.encounters for group in encounter.sides[PARTY])
    return list(dict.fromkeys(group.name for group in groups if group.sheet.count and not group.sheet.conjured))


def ways_to_gang_up(heroes: Iterable[str]) -> list[str]:
    """The targets to try. Only the first `MOST_VICTIMS` heroes are, and by name, so their order does not matter."""
    named = [name for name in dict.fromkeys(heroes) if not find(name, TACTICS)][:MOST_VICTIMS]
    return ["weakest", *sorted(named, key=fold), "sensible"]


def ganging_up(target: str) -> str:
    return f"The foes {IN_WORDS.get(target, f'go for {target}, then the weakest')}"
