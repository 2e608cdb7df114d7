"""`check`: one check, or millions of different ones."""

import re
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, printable, unknown
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.checker import Attempt, Odds
from yarps_sim.games.api.game import all_games, game_called
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.questions.roll.question import Roll, runs_for
from yarps_sim.questions.shared.command_line import GAME_OPTION, Command, Option, Positional
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.results.charts import Bars, Chart
from yarps_sim.results.document import Document, Grid
from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate, proportion
from yarps_sim.stats.phrases import percent_with_error


@dataclass(repr=False)
class Check(Result):
    question: str
    ruleset: Ruleset
    counts: dict[str, float]  # of results that exclude each other
    succeeding: tuple[str, ...]
    runs: int | None
    seed: int

    @property
    def results(self) -> dict[str, Estimate]:
        return {name: proportion(count, self.runs) for name, count in self.counts.items()}

    @property
    def success(self) -> Estimate:
        """The chance of any success, including a critical one."""
        return proportion(sum(self.counts[name] for name in self.succeeding), self.runs)

    @property
    def failure(self) -> Estimate:
        return proportion(sum(n for name, n in self.counts.items() if name not in self.succeeding), self.runs)

    @property
    def footer(self) -> str:
        return footer(self.runs, self.seed, self.ruleset)

    def figures(self) -> Table:
        whole = {"success": self.success, "failure": self.failure, "results": self.results}
        return {
            **provenance(self.runs, self.seed),
            "system": self.ruleset.game.name,
            "check": self.question,
            **self.results,
            **whole,
        }

    def tables(self) -> Tables:
        return {"results": lambda: [{"result": name, **chance.to_dict()} for name, chance in self.results.items()]}

    @property
    def verdict(self) -> str:
        return f"{self.question}: succeeds {percent_with_error(self.success)}"

    def document(self) -> Document:
        rows = [
            [name.replace("_", " ").capitalize(), percent_with_error(chance)] for name, chance in self.results.items()
        ]
        return Document("", [f"{self.verdict}."], [Grid("", ["Result", "Chance"], rows)], self.footer)

    def _chart(self) -> Chart:
        names = [name.replace("_", " ").capitalize() for name in self.counts]
        series = {
            label: [chance.value * ((name in self.succeeding) == succeeds) for name, chance in self.results.items()]
            for label, succeeds in (("Succeeds", True), ("Fails", False))
        }
        return Bars(self.verdict, names, series, "Chance", harms=[MORE_IS_BETTER, MORE_IS_WORSE], whose="the roller")

    def charts(self) -> Charts:
        return {"results": self._chart}


@dataclass(repr=False)
class Checks(Result):
    """Arrays of chances, or of the shares of `runs` rolls, shaped like the arguments."""

    ruleset: Ruleset
    success: Floats
    critical_success: Floats
    critical_failure: Floats
    runs: int | None
    seed: int

    @property
    def footer(self) -> str:
        return footer(self.runs and f"{self.runs:,} runs each", self.seed, self.ruleset)

    def _columns(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("success", "critical_success", "critical_failure")}

    def figures(self) -> Table:
        return {
            **provenance(self.runs, self.seed),
            **{name: column.tolist() for name, column in self._columns().items()},
        }

    def _rows(self) -> Rows:
        columns = self._columns()
        return [
            dict(zip(columns, row, strict=True))
            for row in zip(*(c.ravel().tolist() for c in columns.values()), strict=True)
        ]

    def tables(self) -> Tables:
        return {"checks": self._rows}

    def to_frame(self, table: str | None = None) -> Any:
        import pandas as pd

        return pd.DataFrame({name: column.ravel() for name, column in self._columns().items()})

    def document(self) -> Document:
        return Document(
            "", [f"{self.success.size:,} checks succeed {self.success.mean():.1%} of the time in all."], [], self.footer
        )


class Workbench:
    """The `Bench` on which a game works out its checks."""

    def __init__(self, work: Work, ruleset: Ruleset) -> None:
        self._work, self.rules, self.hooks = work, ruleset.rules, ruleset.hooks
        self.runs = runs_for(work) if work.simulates else None
        self.seed, self.roll, self.progress = work.seed, work.roll, work.progress

    def contest(self, dice: Dice, other: Dice, *, exactly: bool = False) -> tuple[list[float], int | None]:
        roll = Roll(dice, other, Work(exact=True) if exactly else self._work)
        return roll.counts, roll.runs


def _system_of(ability: Any) -> str:
    """Guess the game from how an ability is written. The games that were registered last are tried first."""
    first = next(iter(np.asarray(ability).ravel()[:1].tolist()), None)
    if isinstance(first, str) and re.search(r"\.[^\W\d]", first):
        raise InputError(f"{shown(first)} looks like a combatant's ability. Name their scenario, with --scenario.")
    games = [game for game in all_games() if game.checker.wanted]
    for game in reversed(games):
        if game.checker.understands(first):
            return str(game.name)
    wanted = "; ".join(f"for {game.title} {game.checker.wanted}" for game in games)
    raise InputError(
        f"{shown(first)} is not an ability: a bare number could be points, a step or a roll. Give {wanted}."
    )


def _ability_in(scenario: Scenario, written: Any) -> tuple[Any, str, tuple[Sheet, str] | None]:
    """Look up an ability like Mira.Agility: its value, label and place on a sheet. Other text passes through."""
    if not isinstance(written, str) or "." not in written:
        return written, "", None
    name, _, ability = (part.strip().strip('"') for part in written.rpartition("."))
    groups, rules = [group for _, group in (*scenario.groups(), *scenario.gained())], scenario.ruleset
    first = scenario.encounters[0]
    here = [*first.sides[PARTY], *first.sides[FOES]] if first.now else []  # as they are by now, with their gains
    of_now, of_the_day = ([one for one in some if find(name, [one.name, *one.member_names])] for some in (here, groups))
    named = of_now or of_the_day
    if not named:
        raise unknown("combatant", name, dict.fromkeys(group.name for group in groups))
    sheets = [group.sheet for group in groups]
    with at(named[0].name):
        found = {group.sheet.ability(ability, sheets, rules.rules, rules.hooks) for group in named}
        if len(found) > 1:
            problem = f"several have this name, or one changes in the day, and their {ability} differs."
            raise InputError(problem, hint=f"Give it as {' or '.join(sorted(found))}.")
    return found.pop(), printable(f"{named[0].name}'s {ability}"), (named[0].sheet, ability)


@options_help()
def check(
    ability: Any,
    difficulty: Any = None,
    *,
    vs: Any = None,
    modifier: Any = 0,
    threatening: bool = False,
    defending: bool = False,
    system: str | None = None,
    scenario: Source | None = None,
    **options: Unpack[Options],
) -> Any:
    """Find the chance that a check succeeds, against a difficulty or an opponent.

    Args:
        ability: The ability as its game writes it, such as "Good" or "D8+D4"; or an array of them.
        difficulty: The difficulty, such as "Difficult"; or an array of them. Give this or `vs`.
        vs: The opponent's ability, for a contest.
        modifier: What to add to the difficulty.
        threatening: Make it a threatening contest, in which the defender wins ties.
        defending: The one who checks is the defender. By default, the opponent is.
        system: The game. By default, it is told from how `ability` is written.
        scenario: A scenario whose rules apply. `ability` and `vs` may then be a combatant's, as in "Mira.Agility".

    Returns:
        A check with `success`, `failure` and `results` by name, each an `Estimate`. Given arrays, it has the arrays
        `success`, `critical_success` and `critical_failure`.

    Example:
        >>> import yarps_sim as ys
        >>> ys.check("Good", "Simple").success.value > ys.check("Good", "Difficult").success.value
        True
    """
    if (difficulty is None) == (vs is None):
        raise InputError("give a difficulty, or an opponent with --vs, but not both.")
    with Work(**options) as work:
        whose, of_one, of_other = "", None, None
        if scenario is None:
            rules = work.ruleset(system or _system_of(ability))
        else:
            loaded = work.load(scenario)
            if system and game_called(system) is not loaded.game:
                raise InputError(f"the scenario is for {loaded.game.title}.", "system")
            rules = loaded.ruleset
            (ability, one, of_one), (vs, other, of_other) = _ability_in(loaded, ability), _ability_in(loaded, vs)
            whose = " against ".join(filter(None, (one, other))) if one or not other else f"Against {other}"
        attempt = Attempt(ability, difficulty, vs, modifier, threatening, defending, (of_one, of_other))
        odds = rules.game.checker.check(Workbench(work, rules), attempt)
    if isinstance(odds, Odds):
        question = f"{whose}, {odds.question}" if whose else odds.question
        return Check(question, rules, odds.counts, odds.succeeding, odds.runs, work.seed)
    return Checks(rules, odds.success, odds.critical_success, odds.critical_failure, odds.runs, work.seed)


COMMAND = Command(
    {
        "ability": Positional("As its game writes it, such as Good or D8+D4."),
        "difficulty": Positional("Such as Difficult, hard or 2D6.", list[str], " ".join),
        "vs": Option("An opponent's ability.", "ABILITY"),
        "modifier": Option("Steps added to a named difficulty.", kind=int),
        "threatening": Option("Dice against dice: the opponent defends, and wins ties."),
        "defending": Option("Dice against dice: the one who checks defends, and wins ties."),
        "system": GAME_OPTION,
        "scenario": Option("Use its rules, and its combatants, as in Mira.ABILITY.", "FILE"),
    }
)
