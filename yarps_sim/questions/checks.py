"""`check`: one check, or millions of different ones. Ranks mean YARPS, and dice mean Eldritch."""

import re
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.base.errors import InputError, TooLarge, at
from yarps_sim.base.names import Table, find, unknown
from yarps_sim.dice.expression import Dice, read_dice
from yarps_sim.engine.branches import Branches, Scripted, every_way
from yarps_sim.engine.draws import each_block
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.eldritch.abilities import read_links
from yarps_sim.games.eldritch.sheet import chain_dice
from yarps_sim.games.model import read_whole
from yarps_sim.games.yarps.checks import RESULTS, ResolutionTable
from yarps_sim.games.yarps.ranks import read_difficulty, read_rank
from yarps_sim.questions.rolls import Roll, runs_for
from yarps_sim.results.charts import Bars, Chart
from yarps_sim.results.document import Document, Grid
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.estimates import Estimate, proportion
from yarps_sim.stats.phrases import percent_with_error

YARPS_RESULTS = ("critical_failure", "failure", "success", "critical_success")
MOST_STEPS = 100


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
        """Critical successes included."""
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
        return Bars(self.verdict, names, {"": [chance.value for chance in self.results.values()]}, "Chance")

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


def _count_results(checks: tuple[ResolutionTable, list[Hook], Ints], seed: int, runs: range) -> Floats:
    table, hooks, margins = checks
    counts = np.zeros((len(RESULTS), margins.size))
    for draws in each_block(seed, runs):
        for i, margin in enumerate(margins):
            results = table.results(margin[None], draws.about(i), hooks)
            counts[:, i] += [np.count_nonzero(results == result) for result in RESULTS]
    return counts


def yarps_counts(work: Work, rules: Ruleset, margins: Ints) -> tuple[Floats, int | None]:
    """For each margin, the chance or the count of each result, worst first: (4, margins)."""
    table, hooks = rules.rules.resolution_table, [hook for hook in rules.hooks if hook.point == "result"]
    counts = np.zeros((len(RESULTS), margins.size))
    if not work.simulates:

        def step(some: slice, branches: Branches, rolls: Scripted) -> Ints:
            return table.results(margins[some].repeat(branches.ways), rolls, hooks)  # type: ignore[no-any-return]

        for some, branches, results in every_way(margins.size, {}, step):
            counts[:, some] = [
                ((results == r) * branches.weights()).reshape(-1, branches.ways).sum(axis=1) for r in RESULTS
            ]
        return counts.round(14), None
    runs = runs_for(work)
    if runs >= 4096 or margins.size == 1:
        return sum(work.roll(_count_results, (table, hooks, margins), runs, 1e-9 * margins.size), counts), runs
    with work.progress("Rolling") as progress:
        for run in range(runs):  # many checks, each rolled a few times
            start, progress.share = 0, run / runs
            for draws in each_block(work.seed, range(margins.size)):
                some = slice(start, start := start + draws.size)
                results = table.results(margins[some], draws.about(run), hooks)
                counts[:, some] += results == np.array(RESULTS, np.int8)[:, None]
    return counts, runs


def _steps(given: Any, read: Any) -> Ints:
    """From names, or from steps as whole numbers."""
    array = np.asarray(given)
    if array.dtype.kind in "iu" and array.size and array.min() >= -MOST_STEPS and array.max() <= MOST_STEPS:
        return array.astype(np.int16)
    if array.dtype.kind not in "OUT" or not array.size:
        raise InputError(f"give names, or steps as whole numbers from -{MOST_STEPS} to {MOST_STEPS}.")
    if not array.ndim:
        return np.array(read(array.item()), np.int16)
    import pandas as pd  # tells millions of names apart without sorting them

    codes, names = pd.factorize(array.ravel(), use_na_sentinel=False)
    steps: Ints = np.array([read(name) for name in names], np.int16)[codes].reshape(array.shape)
    return steps


def _yarps(work: Work, rank: Any, difficulty: Any, vs: Any, modifier: Any) -> Check | Checks:
    rules = work.ruleset("yarps")
    with at("modifier"):
        shift = _steps(modifier, lambda text: read_whole(text, -MOST_STEPS, MOST_STEPS))
    against = _steps(difficulty, read_difficulty) if vs is None else _steps(vs, read_rank)
    margins = _steps(rank, read_rank) - (against + shift)
    if margins.ndim:
        low = int(margins.min())
        counts, runs = yarps_counts(
            work, rules, margins.ravel() if work.simulates else np.arange(low, margins.max() + 1)
        )
        shares = (row / (runs or 1) for row in (counts[2] + counts[3], counts[3], counts[0]))
        success, critical, fumble = (row.reshape(margins.shape) if runs else row[margins - low] for row in shares)
        return Checks(rules, success, critical, fumble, runs, work.seed)
    counts, runs = yarps_counts(work, rules, margins[None])
    moved = f", {abs(shift)} step{'s' * int(abs(shift) > 1)} {'harder' if shift > 0 else 'easier'}" if shift else ""
    question = (
        f"{str(rank).title()} against {str(difficulty if vs is None else vs).title()}{moved} (margin {int(margins):+})"
    )
    results = dict(zip(YARPS_RESULTS[::-1], counts[::-1, 0].tolist(), strict=True))
    return Check(question, rules, results, YARPS_RESULTS[2:], runs, work.seed)


def _ability(written: object, rules: Ruleset) -> Dice:
    """A chain written with its abilities' names has tiers, which a house rule may treat apart."""
    dice = read_dice(written)
    if re.fullmatch(r"[^\W\d]{2,}[\w '-]*\sd\d+(\s*>[\w '-]*\sd\d+){0,2}", dice.text, re.IGNORECASE) and any(
        h.point == "die" for h in rules.hooks
    ):
        return chain_dice([die for _, die in read_links(dice.text) if die], rules.hooks)
    return dice


def _eldritch(work: Work, rules: Ruleset, ability: Any, challenge: Any, vs: Any, role: str) -> Check:
    own, challenges = _ability(ability, rules), rules.rules.challenges
    if vs is not None:
        other = _ability(vs, rules)
        label = str(other) + f", threatening, as the {role}" * bool(role)
    elif name := find(str(challenge), challenges):
        other, label = challenges[name], f"the {name} challenge ({challenges[name]})"
    elif any(letter.isdigit() for letter in str(challenge)):
        other, label = read_dice(challenge), f"a challenge of {challenge}"
    else:
        raise unknown("challenge", challenge, [*challenges, "any dice"])
    roll = Roll(own, other, work)
    win, tie, lose = roll.counts
    if vs is None:
        counts = {"success": win + tie, "failure": lose}
    else:
        counts = {
            "win": win + tie * (role == "defender"),
            "tie": tie * (not role),
            "lose": lose + tie * (role == "attacker"),
        }
    return Check(f"{own} against {label}", rules, counts, ("success" if vs is None else "win",), roll.runs, work.seed)


def _eldritch_arrays(work: Work, rules: Ruleset, ability: Any, challenge: Any, vs: Any, role: str) -> Checks:
    """Each different pair is solved once."""
    import pandas as pd

    abilities, others = np.broadcast_arrays(np.asarray(ability), np.asarray(challenge if vs is None else vs))
    (own, own_names), (other, other_names) = (
        pd.factorize(array.ravel(), use_na_sentinel=False) for array in (abilities, others)
    )
    codes, pairs = pd.factorize(own * len(other_names) + other)
    chances: list[float] = []
    exactly = Work(exact=True)
    with exactly.progress("Solving") as progress:
        for pair in pairs:
            roll, against = str(own_names[pair // len(other_names)]), str(other_names[pair % len(other_names)])
            difficulty, opponent = (against, None) if vs is None else (None, against)
            try:
                chances.append(_eldritch(exactly, rules, roll, difficulty, opponent, role).success.value)
            except TooLarge:
                raise TooLarge(f"{roll} against {against} is too large for an array. Check it alone.") from None
            progress.share = len(chances) / pairs.size
    success, runs = (np.array(chances)[codes].reshape(abilities.shape), runs_for(work) if work.simulates else None)
    if runs:  # the successes of that many independent rolls
        success = np.random.default_rng(work.seed).binomial(runs, success) / runs
    return Checks(rules, success, np.zeros_like(success), np.zeros_like(success), runs, work.seed)


def check(
    ability: Any,
    difficulty: Any = None,
    *,
    vs: Any = None,
    modifier: Any = 0,
    threatening: bool = False,
    defending: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Against a difficulty, or opposed by `vs`. Given arrays, it returns arrays.

    A YARPS `modifier` is added to the difficulty. In a `threatening` Eldritch contest the defender wins ties:
    that is the other, unless the one who checks is `defending`.
    """
    if (difficulty is None) == (vs is None):
        raise InputError("give a difficulty, or an opponent with --vs, but not both.")
    first = np.asarray(ability).ravel()[:1].tolist()
    with Work(**options) as work:
        if not (first and isinstance(first[0], str) and re.search(r"\d|d[f%]", first[0], re.IGNORECASE)):
            if threatening or defending:
                raise InputError("only Eldritch has threatening checks. YARPS has no ties.")
            return _yarps(work, ability, difficulty, vs, modifier)
        if np.any(modifier):
            raise InputError("in Eldritch, write a modifier into the dice, as in D8+D4+1.")
        if (threatening or defending) and vs is None:
            raise InputError("only an opposed check can be threatening. Give the opponent with --vs.")
        role = "defender" if defending else "attacker" if threatening else ""
        one = not (np.ndim(ability) or np.ndim(difficulty) or np.ndim(vs))
        return (_eldritch if one else _eldritch_arrays)(work, work.ruleset("eldritch"), ability, difficulty, vs, role)
