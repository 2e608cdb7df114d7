"""`table`: every ability against every difficulty. `train`: how long an improvement takes."""

from typing import Unpack

from yarps_sim.games.api.game import all_games
from yarps_sim.questions.check.question import Workbench
from yarps_sim.results.charts import Heat
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer, provenance
from yarps_sim.sampling.work import Options, Work
from yarps_sim.stats.phrases import counted, percent


def table(system: str, **options: Unpack[Options]) -> Listing:
    with Work(**options) as work:
        rules = work.ruleset(system)
        found = rules.game.checker.table(Workbench(work, rules))
    cells, across, down = found.cells, found.across.title(), found.down.title()
    columns, rows = (list(dict.fromkeys(cell[key] for cell in cells)) for key in (found.across, found.down))
    by_row = [cells[start : start + len(columns)] for start in range(0, len(cells), len(columns))]
    texts = [[cell.get("entry") or percent(cell["success"]) for cell in row] for row in by_row]
    grid = Grid("", [down, *columns], [[name, *row] for name, row in zip(rows, texts, strict=True)])
    text = Document(
        f"{rules.game.title}: the chance of success",
        [f"{found.verdict}."],
        [grid, Lines("", list(found.key))],
        footer(found.runs, work.seed, rules),
    )
    chances = [[cell["success"].value for cell in row] for row in by_row]
    short = [[cell.get("entry") or f"{100 * cell['success'].value:.0f}" for cell in row] for row in by_row]
    chart = Heat(found.verdict, rows, columns, chances, down, across, "Chance of success", short)
    tidy = [{**{k: v for k, v in cell.items() if k != "success"}, **cell["success"].to_dict()} for cell in cells]
    return Listing(text, {**provenance(found.runs, work.seed), "system": rules.game.name, "cells": cells}, tidy, chart)


def train(
    start: str | int,
    goal: str | int,
    *,
    no_teacher: bool = False,
    no_school: bool = False,
    outside_type: bool = False,
    system: str | None = None,
    **options: Unpack[Options],
) -> Listing:
    """The time that an improvement takes. With no `system`, it is in the first game that has rules for training."""
    ruleset = Work(**options).ruleset(system or next(game.name for game in all_games() if game.checker.trains))
    trainings = ruleset.game.checker.train(ruleset.rules, start, goal, no_teacher + no_school + outside_type)
    rows, lines = [], []
    for training in trainings:
        rows.append(
            {"kind": training.kind, "points": training.points, "time": training.time, "unit": f"{training.unit}s"}
        )
        article = "an" if training.kind[0] in "aeiou" else "a"
        time, points = counted(training.time, training.unit), counted(training.points, "point")
        lines.append(f"As {article} {training.kind}, {start} to {goal} takes {time}: {points}.")
    times = {f"{training.unit}s": training.time for training in trainings}
    return Listing(Document("", lines, [], footer(None, None, ruleset)), {**times, "each": rows}, rows)
