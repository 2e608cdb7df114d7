"""Commands that write and check reports."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import yarps_sim as ys
from yarps_sim.cli.answering import answering
from yarps_sim.cli.options import FIGHTS, PLUGIN, PRINTED, WORKERS, Force, Readings

commands = typer.Typer()


@commands.command()
@answering(FIGHTS, PRINTED)
def report(
    file: Annotated[str, Argument(help="A scenario or a study.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="OUT", help="OUT.html, or OUT.md with a folder beside it.")
    ],
    readings: Readings = False,
    force: Force = False,
    **options: Any,
) -> Any:
    """A report that a reader can verify."""
    return ys.report(file, output, readings=readings, force=force, **options)


@commands.command()
@answering(PLUGIN | WORKERS, PRINTED)
def verify(
    file: Annotated[Path, Argument(help="A report: .html or .md.")],
    fresh: Annotated[bool, Option("--fresh", help="Also check that it holds on other dice.")] = False,
    extract: Annotated[Path | None, Option(metavar="FOLDER", help="Write its inputs there, to change.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT", help="Write a fresh rendering: OUT.html or OUT.md.")
    ] = None,
    no_limit: Annotated[bool, Option("--no-limit", help="Rerun it however much work it asks for.")] = False,
    force: Force = False,
    **options: Any,
) -> Any:
    """Whether a report's figures rerun."""
    return ys.verify(file, fresh=fresh, extract=extract, output=output, no_limit=no_limit, force=force, **options)
