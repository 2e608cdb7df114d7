"""The command that looks inside the fights."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import yarps_sim as ys
from yarps_sim.base.errors import InputError
from yarps_sim.cli.answering import answering
from yarps_sim.cli.options import OUTPUT, SIMULATED, Scenario

commands = typer.Typer()
NOT_TABLES = {name: kind for name, kind in OUTPUT.items() if name not in ("csv", "table")}
FILE_HELP = "Save a table, as .csv or .parquet."
TABLE_HELP = "fights (the default), combatants, rounds, attacks, measures or course."


@commands.command()
@answering(SIMULATED, NOT_TABLES)
def records(
    context: typer.Context,
    scenario: Scenario,
    output: Annotated[Path | None, Option("-o", "--output", "--csv", metavar="FILE", help=FILE_HELP)] = None,
    table: Annotated[str | None, Option(metavar="NAME", help=TABLE_HELP)] = None,
    **options: Any,
) -> Any:
    """Inside the fights: who deals the damage, who falls first, when it is settled; and every fight as rows."""
    if table and not output:
        raise InputError("--table says what -o saves. Give -o FILE too.")
    answer = ys.records(scenario, **options)
    if output:
        answer.save(output, table, context.params["force"])
    return answer
