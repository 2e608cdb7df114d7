"""The commands that a study can ask for, and which of their arguments it can give."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from yarps_sim.base.names import choose, find

# Each with its module in `questions`, which is imported only when a study asks for it.
COMMANDS = {
    **{name: name for name in ("fight", "compare", "sweep", "tune", "adjust", "replay", "records")},
    **{name: name for name in ("weights", "builds", "prices", "playtest", "traits", "sheet", "rules")},
    "roll": "roll",
    "check": "check",
    "table": "table",
    "train": "table",
}
ALWAYS_SIMULATED = ("replay", "records", "playtest", "prices")  # so they take no precision, and are never exact
SEALED = ("scenario", "scenarios", "against", "variants")  # these name inputs, and never other files
WRITING = ("output", "force")


def function_of(command: object) -> Callable[..., Any]:
    name = choose("command", command, COMMANDS)
    function: Callable[..., Any] = getattr(import_module(f"yarps_sim.questions.{COMMANDS[name]}.question"), name)
    return function


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Without the shared options, and without any by which a stranger's study could reach a file."""

    def reaches_files(parameter: inspect.Parameter) -> bool:
        return parameter.name in WRITING or any(word in str(parameter.annotation) for word in ("Path", "Source"))

    return {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind != parameter.VAR_KEYWORD and (name in SEALED or not reaches_files(parameter))
    }


def takes_several(parameter: inspect.Parameter) -> bool:
    return any(word in str(parameter.annotation) for word in ("list[", "Sequence["))


def takes_readings(command: object) -> bool:
    return bool(find(str(command), COMMANDS)) and "readings" in parameters_of(function_of(command))
