"""The `yarps` program, put together from its commands."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand, TyperGroup

import yarps_sim as ys
from yarps_sim.cli import browser
from yarps_sim.cli.answering import answering
from yarps_sim.cli.reports import REPORTS
from yarps_sim.questions.catalogue import FOR_DESIGNERS, FOR_GMS, GROUPS, QUESTIONS, Question
from yarps_sim.questions.shared.command_line import Command

ANSWERED = {question.name: question for question in (*QUESTIONS.values(), *REPORTS)}


def _declared(question: Question) -> Command:
    if question in REPORTS:
        return REPORTS[question]
    return getattr(import_module(f"{question.package}.question"), "COMMAND", Command())


def _whole_command(question: Question) -> Any:
    """Imports the question, to learn its arguments."""
    command = _declared(question)
    settings = {"ignore_unknown_options": command.allows_minus}
    single = typer.Typer(add_completion=False)
    single.command(question.name, cls=_Command, help=question.summary, context_settings=settings)(
        answering(getattr(ys, question.name), command, question.options)
    )
    return typer.main.get_command(single)


def _with_plain_flags(parameters: list[Any]) -> list[Any]:
    """Newer versions of Typer show <bool> beside a flag in the help, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))


class _Commands(TyperGroup):
    """Holds only the name and summary of each question, until one is asked."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if name in ANSWERED:
            command = _whole_command(ANSWERED[name])
        return name, command, rest


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=_Command, rich_help_panel=FOR_GMS)(browser.app)
for listed in sorted(ANSWERED.values(), key=lambda question: GROUPS.index(question.group)):
    app.command(listed.name, help=listed.summary, rich_help_panel=listed.group)(lambda: None)
app.command(cls=_Command, rich_help_panel=FOR_DESIGNERS)(browser.lab)


def _version(asked: bool) -> None:
    if asked:
        print(f"yarps-sim {ys.__version__}")
        raise typer.Exit


@app.callback()
def yarps(version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False) -> None:
    """Balance analysis for the role-playing games YARPS and Eldritch. Start with: yarps fight ambush"""
