"""The `yarps` program, put together from its commands."""

from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

import yarps_sim as ys
from yarps_sim.cli import browser, design, fights, records, reference, reports


def _with_plain_flags(parameters: list[Any]) -> list[Any]:
    """Newer versions of Typer show <bool> beside a flag in the help, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            _with_plain_flags(command.get_params(ctx))
        return command


app = typer.Typer(
    cls=_Commands,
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
