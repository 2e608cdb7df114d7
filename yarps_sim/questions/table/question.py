"""`table`: every ability against every difficulty."""

from typing import Unpack

from yarps_sim.questions.check.question import Workbench
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.results.charts import Heat
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.measures import MORE_IS_BETTER
from yarps_sim.results.result import footer, provenance
from yarps_sim.sampling.work import Options, Work
from yarps_sim.stats.phrases import percent


@options_help()
def table(system: str, **options: Unpack[Options]) -> Listing:
    """List the chance of success for every ability against every difficulty.

    Args:
        system: The game, such as "yarps" or "eldritch".

    Returns:
        A listing with `cells`, each with its chance of `success`. `plot()` draws them as a heat map.

    Example:
        >>> import yarps_sim as ys
        >>> all(0 <= cell["success"].value <= 1 for cell in ys.table("yarps").cells)
        True
    """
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
    labels = down, across, "Chance of success"
    chart = Heat(found.verdict, rows, columns, chances, *labels, short, harms=[MORE_IS_BETTER], whose="the roller")
    tidy = [{**{k: v for k, v in cell.items() if k != "success"}, **cell["success"].to_dict()} for cell in cells]
    return Listing(text, {**provenance(found.runs, work.seed), "system": rules.game.name, "cells": cells}, tidy, chart)
