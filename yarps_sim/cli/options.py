"""A command's arguments in the form that Typer reads: the shared options, and those of its own function."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from yarps_sim.questions.shared.command_line import USUAL, Command, Option, Positional
from yarps_sim.questions.shared.signature import Parameter, parameters_of

# By the heading under which `--help` lists them.
SHARED = {
    "Changes": {
        "set": Option("Change one value, as in foes.Orc.count=7.", "PATH=VALUE", list[str]),
        "rules": Option("Lay a file of house rules over it.", "FILE", list[str]),
        "plugin": Option("Run this Python file, for its house rules.", "FILE.py", list[Path]),
    },
    "Method": {
        "runs": Option("Simulate this many times; 1e7 works too.", "N", str),
        "precision": Option("Simulate until the sampling error is this small.", "0.1%", str),
        "exact": Option("Solve it exactly, or refuse.", kind=bool),
        "seed": Option("Other dice. The default is 1.", "N", int),
        "workers": Option("Processes to use. Long work uses every core.", "N", int),
        "scheduler": Option("Use the Dask cluster at this address.", "ADDRESS", str),
    },
    "Output": {
        "json": Option("Print JSON.", kind=bool),
        "markdown": Option("Print Markdown.", kind=bool),
        "csv": Option("Save a table.", "FILE", Path),
        "table": Option("Which table to save.", "NAME", str),
        "plot": Option("Save a chart: .png, .svg or .pdf.", "FILE", Path),
        "chart": Option("Which chart to save.", "NAME", str),
        "force": Option("Replace files that exist.", kind=bool),
        "full": Option("Show all of the answer, not only its first screen.", kind=bool),
    },
}


def _kind(parameter: Parameter) -> Any:
    if parameter.is_switch:
        return bool
    if parameter.takes_several:
        return list[str]
    numbers = [] if str in parameter.types else [kind for kind in (float, int) if kind in parameter.types]
    return numbers[0] if numbers else str


def _for_typer(
    name: str, argument: Option | Positional, kind: Any, default: Any = None, heading: str | None = None
) -> inspect.Parameter:
    if isinstance(argument, Positional):
        info = typer.Argument(help=argument.help)
    else:
        flags = argument.flags or ["--" + name.removesuffix("_").replace("_", "-")]
        default = inspect.Parameter.empty if argument.required else default
        metavar = argument.metavar or ("N" if kind is int else None)
        info = typer.Option(*flags, help=argument.help, metavar=metavar, rich_help_panel=heading)
    default = bool(default) if kind is bool else default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info])


def typer_parameters(
    function: Callable[..., Any], command: Command, shared: tuple[str, ...]
) -> Iterator[inspect.Parameter]:
    """The function's parameters, then any that its command adds, then the shared options that it takes."""
    parameters = parameters_of(function)
    for name, parameter in parameters.items():
        if name not in (*shared, "executor"):  # an executor is an object, so it cannot be typed
            derived = (Positional if parameter.is_required else Option)(parameter.description)
            argument = command.arguments.get(name) or USUAL.get(name) or derived
            yield _for_typer(name, argument, argument.kind or _kind(parameter), parameter.default)
    for name, argument in command.arguments.items():
        if name not in parameters:
            yield _for_typer(name, argument, argument.kind or str)
    for heading, options in SHARED.items():
        for name, option in options.items():
            if name in shared:
                yield _for_typer(name, option, option.kind, heading=heading)
