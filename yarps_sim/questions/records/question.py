"""`records`: the fights that `fight` counts, row by row."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, choose
from yarps_sim.base.safe_files import write_files
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.records.columns import NEVER, TABLES, Columns, categories, joined, record, unpacked
from yarps_sim.questions.replay.question import replay
from yarps_sim.questions.shared.command_line import PRINTING, Command, Option
from yarps_sim.questions.shared.course import view as course_view
from yarps_sim.questions.shared.course.measures import OF_A_MEMBER, Course
from yarps_sim.questions.shared.course.tally import count_course
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.results.document import Document, Lines, Passage
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import Charts, Result, Rows, Tables, changed_rules, footer, provenance
from yarps_sim.sampling.playing import load_planned
from yarps_sim.sampling.sampler import sample_one, stream
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted

if TYPE_CHECKING:
    import pandas as pd

MOST_RUNS = 10**9
MOST_ROWS = 50_000_000  # of a frame; a file can have any number
ROWS_AT_ONCE = 400_000
ROW_SECONDS = 5e-8  # a guess, so that no worker is sent many pieces at once
SAMPLE = 64  # fights, from which the rows of a long table are estimated


class Records(Result):
    """Simulated fights as rows. Nothing is played until a frame, a file or a measure is asked for."""

    def __init__(self, scenario: Scenario, runs: int, seed: int, where: Options) -> None:
        self.scenario, self.schedule, self.runs, self.seed = scenario, scenario.schedule, runs, seed
        self._options: Options = {**where, "runs": runs, "seed": seed}
        self.saved: list[Table] = []
        self._frames: dict[str, pd.DataFrame] = {}

    @property
    def fights(self) -> pd.DataFrame:
        """A row for each fight, or for each day of a series. `down` and `dead` count the party's."""
        return self.to_frame("fights")

    @property
    def combatants(self) -> pd.DataFrame:
        """A row for each combatant of each fight."""
        return self.to_frame("combatants")

    @property
    def rounds(self) -> pd.DataFrame:
        """A row for the end of each round."""
        return self.to_frame("rounds")

    @property
    def attacks(self) -> pd.DataFrame:
        """A row for each attack on each target, in the order in which they were made."""
        return self.to_frame("attacks")

    def replay(self, row: Any) -> Listing:
        """Tell one fight, given its number or a row of any frame."""
        try:
            number = row if np.isscalar(row) else np.asarray(row["fight"]).item()
        except (KeyError, IndexError, TypeError, ValueError):
            raise InputError("give one row with its `fight`, such as fights.iloc[0], or a fight's number.") from None
        if not isinstance(number, int | float | np.number) or not 0 <= number < self.runs or int(number) != number:
            raise InputError(f"{shown(number)} is not one of these fights, which go from 0 to {self.runs - 1:,}.")
        return replay(self.scenario, int(number), seed=self.seed)

    def _rows_a_fight(self, table: str) -> float:
        if table == "fights":
            return 1
        if table == "combatants":
            return sum(len(side) for combat in self.schedule for side in combat.sides)
        sample = range(min(SAMPLE, self.runs))
        columns = record(table, self.schedule, self.seed, sample)
        return max(1, len(columns.get("fight", ())) / len(sample))

    def _pieces(self, table: str, at_once: int) -> Iterator[Columns]:
        """Play a table in pieces of about `at_once` rows, skipping empty pieces."""
        rows = self._rows_a_fight(table)
        size = max(1, int(at_once / rows))
        with Work(**self._options) as work:
            yield from filter(None, stream(work, partial(record, table), self.schedule, size, ROW_SECONDS * rows))

    def _frame(self, table: str, columns: Columns) -> pd.DataFrame:
        import pandas as pd

        columns = unpacked(self.schedule, table, columns) if columns else {"fight": np.zeros(0, np.int32)}
        names = categories(self.schedule, [encounter.name for encounter in self.scenario.encounters])
        data: dict[str, Any] = {}
        for name, column in columns.items():
            if name == "fell_in":
                data[name] = pd.arrays.IntegerArray(column, column == NEVER)
            elif name not in names:
                data[name] = column
            elif name != "encounter" or self.scenario.is_series:
                data[name] = pd.Categorical.from_codes(column, pd.Index(names[name]), validate=False)
        frame = pd.DataFrame(data, copy=False)
        frame.attrs["footer"] = self.footer
        return frame

    def _table(self, table: str | None) -> str:
        return choose("table", table or "fights", (*TABLES, *self.tables()))

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """`fights`, `combatants`, `rounds`, `attacks` or `endings`; or one of the summaries that `tables()` names."""
        name = self._table(table)
        if name not in TABLES:
            return super().to_frame(name)
        if name not in self._frames:
            self._frames[name] = self._frame(name, self._all_columns(name))
        return self._frames[name]

    def _all_columns(self, table: str) -> Columns:
        if (rows := self.runs * self._rows_a_fight(table)) > MOST_ROWS:
            raise InputError(
                f"`{table}` would have about {rows:,.0f} rows, and a frame is limited to {MOST_ROWS:,}. "
                f'Use fewer runs, or save("{table}.parquet", "{table}").'
            )
        is_sorted_after = table in ("rounds", "attacks", "endings")  # which is quicker in small pieces
        return joined(list(self._pieces(table, ROWS_AT_ONCE if is_sorted_after else MOST_ROWS)))

    def _each_frame(self, table: str, written: Table) -> Iterator[pd.DataFrame]:
        """The table as a series of frames. There is at least one, so that an empty table still gets a file."""
        frames: Iterator[pd.DataFrame]
        if table in TABLES:
            frames = (self._frame(table, columns) for columns in self._pieces(table, ROWS_AT_ONCE))
        else:
            frames = iter([self.to_frame(table)])
        for frame in frames:
            written["rows"] += len(frame)
            yield frame
        if not written["rows"]:
            yield self._frame(table, {})

    def save(self, file: str | os.PathLike[str], table: str | None = None, force: bool = False) -> None:
        """Write a table as CSV or Parquet, by the file's ending. It is written in pieces, so it can exceed memory."""
        from yarps_sim.questions.records.files import write_csv, write_parquet

        path, name = Path(file), self._table(table)
        writers = {".csv": write_csv, ".parquet": write_parquet}
        if path.suffix.lower() not in writers:
            raise InputError(f"{path}: a file of records must end in .csv or .parquet.")
        written = {"file": str(path), "table": name, "rows": 0}
        with closing(self._each_frame(name, written)) as frames:  # type: ignore[type-var]
            write_files({path: partial(writers[path.suffix.lower()], frames)}, force)
        self.saved.append(written)

    @cached_property
    def courses(self) -> dict[str, Course]:
        """Each encounter's course, except for hazards and encounters that no day reached."""
        with Work(**self._options) as work:
            totals = sample_one(work, self.schedule, self.runs, count_course).tallies
        parts = zip(self.scenario.encounters, self.schedule, totals[-len(self.schedule) :], strict=True)
        return {encounter.name: Course(combat, tally) for encounter, combat, tally in parts if tally["followed",]}

    @property
    def course(self) -> Course:
        if self.scenario.is_series:
            raise InputError("each encounter of a series has a course of its own. See `courses`.")
        return next(iter(self.courses.values()))

    @property
    def comeback(self) -> Estimate:
        return self.course.comeback

    @property
    def settled(self) -> Estimate:
        return self.course.settled

    @property
    def footer(self) -> str:
        return footer(self.runs, self.seed, self.scenario.ruleset)

    def figures(self) -> Table:
        figures = {
            "title": self.scenario.title,
            "system": self.scenario.game.name,
            **provenance(self.runs, self.seed),
            "changed_rules": changed_rules([self.scenario.ruleset]),
            **({"saved": self.saved} if self.saved else {}),
        }
        if not self.scenario.is_series:
            return figures | self.course.figures()
        parts = [{"name": name, "runs": course.runs, **course.figures()} for name, course in self.courses.items()]
        return figures | {"encounters": parts}

    def tables(self) -> Tables:
        def rows(of_a_course: Any) -> Rows:
            return [
                {"encounter": name, **row} if self.scenario.is_series else row
                for name, course in self.courses.items()
                for row in of_a_course(course)
            ]

        return {"measures": partial(rows, Course.measure_rows), "course": partial(rows, Course.round_rows)}

    def charts(self) -> Charts:
        if self.scenario.is_series:
            return {name: partial(course_view.chart, course) for name, course in self.courses.items()}
        return {
            "course": lambda: course_view.chart(self.course),
            **{what: lambda what=what: course_view.members_chart(self.course, what) for what in OF_A_MEMBER},
        }

    def document(self) -> Document:
        lead = [
            f"Wrote {counted(saved['rows'], 'row')} of {saved['table']} to {saved['file']}." for saved in self.saved
        ]
        blocks: list[Passage] = []
        for name, course in self.courses.items():
            if self.scenario.is_series:
                lead.append(f"{name}: {' '.join(course_view.sentences(course))}")
                blocks.append(course_view.grid(course, f"{name}, on the {counted(course.runs, 'day')} that reached it"))
            else:
                lead += course_view.sentences(course)
                blocks.append(course_view.grid(course))
        blocks.append(Lines("", course_view.DEFINITIONS if self.courses else ["No day reached a fight."]))
        return Document(self.scenario.title, [*lead, *warnings(self.scenario)], blocks, self.footer)


@options_help(SIMULATION_ONLY)
def records(scenario: Source, **options: Unpack[Options]) -> Records:
    """Give the simulated fights as rows of data.

    They are the same fights that `fight` counts with the same runs and seed.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.

    Returns:
        Records with the pandas frames `fights`, `combatants`, `rounds` and `attacks`, and the measures of the fights'
        `course`. `save(file, table)` writes a frame, and `replay(row)` tells one fight.

    Example:
        >>> import yarps_sim as ys
        >>> len(ys.records("duel", runs=200).fights)
        200
    """
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("records are of simulated fights: they have no exact form and no precision. Give --runs.")
        loaded = load_planned(work, scenario)
        runs = work.runs or usual_runs(loaded.schedule)
    if runs > MOST_RUNS:
        raise InputError(f"records are limited to {MOST_RUNS:,} fights.", "runs")
    where = Options(workers=work.workers, executor=options.get("executor"), scheduler=work.scheduler)
    return Records(loaded, runs, work.seed, where)


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    if typed["table"] and not typed["output"]:
        raise InputError("--table says what -o saves. Give -o FILE too.")
    answer = ask()
    if typed["output"]:
        answer.save(typed["output"], typed["table"], typed["force"])
    return answer


COMMAND = Command(
    {
        "output": Option("Save a table, as .csv or .parquet.", "FILE", Path, ("-o", "--output", "--csv")),
        "table": Option("fights (the default), combatants, rounds, attacks, endings, measures or course.", "NAME", str),
    },
    (*PRINTING, "plot", "chart"),
    _run,
)
