"""`roll`: a dice expression's distribution, its odds against another, and samples of it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from yarps_sim.base.arrays import Floats, Ints, add_up
from yarps_sim.base.errors import InputError, TooLarge
from yarps_sim.base.names import Table
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.exact import MOST_VALUES
from yarps_sim.dice.expression import Dice, read_dice
from yarps_sim.dice.sampling import Stream
from yarps_sim.dice.words import explain
from yarps_sim.engine.runtime.draws import each_block
from yarps_sim.questions.shared.command_line import Command, Option, Positional
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.results.charts import Chart, Histogram
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.sampling.work import RUNS, Options, Work, read_runs
from yarps_sim.stats.estimates import Estimate, mean, proportion, runs_needed
from yarps_sim.stats.phrases import percent, percent_with_error, share

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_ROWS = 40
RollCounts = tuple[list[tuple[Ints, Floats]], Ints]  # of each roll's totals; and of wins, ties and losses


def runs_for(work: Work, usual: int = RUNS) -> int:
    """How many single rolls to make. For a precision, enough for the widest possible interval."""
    needed = runs_needed(work.precision) if work.precision else work.runs or usual
    return min(needed, work.runs or needed)


def _added(parts: Iterator[RollCounts]) -> RollCounts:
    seen, odds = next(parts)
    for more, more_odds in parts:
        seen = [add_up(*map(np.append, so_far, other)) for so_far, other in zip(seen, more, strict=True)]
        odds = odds + more_odds
        if max(values.size for values, _ in seen) > MOST_VALUES:
            raise TooLarge("these dice have too many different totals to list. Use fewer runs.")
    return seen, odds


def _count(rolls: Sequence[Dice], seed: int, runs: range) -> RollCounts:
    def block(stream: Stream) -> RollCounts:
        totals = [dice.roll(stream) for dice in rolls]
        wins, losses = np.count_nonzero(totals[0] > totals[-1]), np.count_nonzero(totals[0] < totals[-1])
        seen = [add_up(rolled.astype(np.int64), np.ones(rolled.size)) for rolled in totals]
        return seen, np.array([wins, stream.size - wins - losses, losses])

    return _added(map(block, each_block(seed, runs)))


@dataclass(repr=False)
class Roll(Result):
    dice: Dice
    other: Dice | None
    work: Work

    @cached_property
    def _found(self) -> tuple[list[Distribution], list[float], int | None]:
        """The distributions; the wins, ties and losses; and the runs. They are computed on first use."""
        rolls = [self.dice, *filter(None, [self.other])]
        if not self.work.simulates:
            try:
                exact = [dice.distribution for dice in rolls]
                return exact, list(exact[0].against(exact[1])) if self.other else [], None
            except TooLarge as error:
                if self.work.exact:
                    raise TooLarge(f"{error.problem}. Simulate them, with --runs.") from None
        dice_count = sum(dice.tree.dice for dice in rolls)
        runs = runs_for(self.work, RUNS if dice_count < 100 else 10_000)
        with self.work:
            seen, odds = _added(self.work.roll(_count, rolls, runs, (4 * len(rolls) + dice_count) * 1e-9))
        return [Distribution(values, counts / runs) for values, counts in seen], list[float](odds.tolist()), runs

    @property
    def distribution(self) -> Distribution:
        return self._found[0][0]

    @property
    def runs(self) -> int | None:
        return self._found[2]

    @property
    def mean(self) -> float:
        return self.distribution.mean

    @property
    def sd(self) -> float:
        return self.distribution.sd

    @property
    def pmf(self) -> dict[int, float]:
        return dict(zip(self.distribution.values.tolist(), self.distribution.chances.tolist(), strict=True))

    def quantile(self, share: float) -> int:
        return self.distribution.quantile(share)

    def at_least(self, total: float) -> float:
        return min(1.0, float(self.distribution.chances[self.distribution.values >= total].sum()))

    def at_most(self, total: float) -> float:
        return min(1.0, float(self.distribution.chances[self.distribution.values <= total].sum()))

    def cdf(self, total: ArrayLike) -> Any:
        """The chance of at most a total, or of each in an array, as in `scipy.stats`."""
        totals = np.asarray(total, float)
        chances = np.append(0.0, self.distribution.at_most)[self.distribution.values.searchsorted(totals, "right")]
        return np.where(np.isnan(totals), np.nan, chances)[()]

    def ppf(self, share: ArrayLike) -> Any:
        """The least total whose `cdf` reaches a share, or each in an array. It turns a uniform sample into rolls."""
        shares = np.asarray(share, float)
        if not np.all((shares >= 0) & (shares <= 1)):
            raise InputError("a share must be from 0 to 1.")
        return self.distribution.quantiles(shares)

    @property
    def counts(self) -> list[float]:
        """The numbers of wins, ties and losses, or their chances if the answer is exact."""
        return self._found[1]

    @property
    def odds(self) -> dict[str, Estimate]:
        """The chances to win, tie and lose against the other roll. It is empty if there is none."""
        counts = zip(("win", "tie", "lose"), self.counts, strict=True)
        return {name: proportion(count, self.runs) for name, count in counts} if self.other else {}

    def sample(self, size: int, rng: Any = None) -> Ints:
        """Roll `size` totals. `rng` is anything that `numpy.random.default_rng` takes."""
        state = np.random.default_rng(rng).integers(1 << 63, size=4)  # any generator seeds one with 64-bit words
        return self.dice.sample(read_runs(size) if size else 0, np.random.SFC64(state))

    @property
    def footer(self) -> str:
        return footer(self.runs, self.work.seed)

    def figures(self) -> Table:
        return {
            **provenance(self.runs, self.work.seed),
            "expression": self.dice.text,
            "understood": explain(self.dice.tree),
            "mean": self.mean,
            "sd": self.sd,
            "quantiles": {f"{level:.0%}": self.quantile(level) for level in QUANTILES},
            **self.odds,
            "pmf": self.pmf,
        }

    def _rows(self) -> Rows:
        distribution = self.distribution
        columns = (distribution.values, distribution.chances, distribution.at_least, distribution.at_most)
        return [
            dict(zip(("total", "chance", "at_least", "at_most"), row, strict=True))
            for row in zip(*(c.tolist() for c in columns), strict=True)
        ]

    def tables(self) -> Tables:
        odds = {"odds": lambda: [{"result": name, **chance.to_dict()} for name, chance in self.odds.items()]}
        return {"totals": self._rows, **(odds if self.other else {})}

    def _mean_in_words(self) -> str:
        if not self.runs:
            return f"{self.mean:,.4f}".rstrip("0").rstrip(".")
        error = mean(0, self.sd**2 * self.runs, self.runs).half_width
        places = max(0, 1 - math.floor(math.log10(error)))  # for two significant figures of the error
        return f"{self.mean:,.{places}f} ±{error:,.{places}f}"

    @property
    def verdict(self) -> str:
        if self.other:
            odds = ", ".join(f"{name} {percent_with_error(chance)}" for name, chance in self.odds.items())
            return f"{self.dice} against {self.other}: {odds}"
        return f"{self.dice}: mean {self._mean_in_words()}, spread (sd) {self.sd:,.2f}"

    def _percent(self, chance: float) -> str:
        return percent(proportion(round(chance * self.runs), self.runs)) if self.runs else share(chance)

    def _grid(self) -> Grid:
        distribution = self.distribution
        places, title = np.arange(distribution.values.size), ""
        if places.size > MOST_ROWS:
            totals = [distribution.quantile(level) for level in np.linspace(0, 1, 21).clip(0.001, 0.999)]
            places, title = np.unique(distribution.values.searchsorted(totals)), "Some totals; the CSV has all"
        columns = [
            column[places].tolist()
            for column in (distribution.values, distribution.chances, distribution.at_least, distribution.at_most)
        ]
        rows = [[f"{total:,}", *map(self._percent, chances)] for total, *chances in zip(*columns, strict=True)]
        return Grid(title, ["Total", "Chance", "At least", "At most"], rows, ())

    def document(self) -> Document:
        understood = ", against ".join(explain(dice.tree) for dice in (self.dice, self.other) if dice)
        quantiles = ", ".join(f"{level:.0%} {self.quantile(level):,}" for level in QUANTILES)
        blocks = self._grid(), Lines("", [f"Quantiles: {quantiles}."])
        return Document("", [f"{self.verdict}.", f"Understood as {understood}."], blocks, self.footer)

    def _chart(self) -> Chart:
        names = [str(self.dice), f"against {self.other}"]
        return Histogram(
            self.verdict,
            {n: (d.values, d.chances) for n, d in zip(names, self._found[0], strict=False)},
            "Total",
            at_least=True,
        )

    def charts(self) -> Charts:
        return {"totals": self._chart}


@options_help()
def roll(expression: str | int, vs: str | int | None = None, **options: Unpack[Options]) -> Roll:
    """Find the distribution of a dice expression, or its odds against another.

    Args:
        expression: The dice, such as "2D4+D8+3".
        vs: Other dice to roll against.

    Returns:
        A roll with `mean`, `sd`, `pmf`, `at_least(total)`, `at_most(total)`, `quantile(share)` and `sample(size)`, and
        `cdf` and `ppf`, which also take arrays. With `vs`, `odds` has the chances to win, tie and lose.

    Example:
        >>> import yarps_sim as ys
        >>> round(ys.roll("2D6").at_least(10), 4)
        0.1667
    """
    return Roll(read_dice(expression), None if vs is None else read_dice(vs), Work(**options))


def _joined(words: list[str]) -> str:
    if mistyped := [word for word in words if word.startswith("--")]:
        raise InputError(f"there is no option {mistyped[0]}. See yarps roll --help.")
    return " ".join(words)


COMMAND = Command(
    {
        "expression": Positional('Dice such as 2D4+1D8, 4d6kh3 or "{d8!,d6!}kh1".', list[str], _joined),
        "vs": Option("Another roll, to win, tie or lose against.", "DICE"),
    },
    allows_minus=True,
)
