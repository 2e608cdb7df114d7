"""The `yarps` program, put together from its commands."""

from typing import Annotated

import typer
from typer import Option

import yarps_sim as ys
from yarps_sim.cli import browser, design, fights, records, reference, reports

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for part in (fights, records, reference, design, reports, browser):
    app.add_typer(part.commands)


def _version(asked: bool) -> None:
    if asked:
        print(f"yarps-sim {ys.__version__}")
        raise typer.Exit


@app.callback()
def yarps(version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False) -> None:
    """Balance analysis for the role-playing games YARPS and Eldritch. Start with: yarps fight ambush"""
