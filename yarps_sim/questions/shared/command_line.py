"""How a question is typed on the command line, where its function's signature does not say enough.

A parameter named in `USUAL` is typed as it says. Any other is an option, or positional if it has no default, and gets
its help from the docstring. A question that needs more has `COMMAND = Command(...)` below its function.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# The groups of options that say what becomes of an answer.
PRINTING = ("json", "markdown", "force")
OUTPUT = (*PRINTING, "csv", "table", "plot", "chart")


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    kind: Any = None  # such as int, Path or list[str]; by default it follows from the annotation
    flags: tuple[str, ...] = ()  # by default --name
    required: bool = False  # though the function has a default for it


@dataclass(frozen=True)
class Positional:
    help: str
    kind: Any = None
    read: Callable[[Any], Any] | None = None  # from what was typed to what the function takes


@dataclass(frozen=True)
class Command:
    arguments: Mapping[str, Option | Positional] = field(default_factory=dict)  # may add some that only `run` reads
    output: tuple[str, ...] = OUTPUT
    run: Callable[[Callable[[], Any], dict[str, Any]], Any] = lambda ask, typed: ask()  # gives what is printed
    allows_minus: bool = False  # whether a positional argument may start with one


def answer_and_save(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    """Runs a command whose answer has a `save`, for its -o."""
    answer = ask()
    if typed["output"]:
        answer.save(typed["output"], typed["force"])
    return answer


def output_file(help: str, metavar: str = "FILE") -> Option:
    return Option(help, metavar, Path, ("-o", "--output"))


def _one_or_several(names: list[str]) -> str | list[str]:
    return names if len(names) > 1 else names[0]


SEVERAL_SCENARIOS = Positional("One or more TOML files, or names of bundled examples.", read=_one_or_several)
GAME_OPTION = Option("The game, where it is not clear.", "GAME")
FIXED_KEYS = Option("Fix gear or another key, as in weapon=axe.", "KEY=VALUE")
USUAL: dict[str, Option | Positional] = {
    "scenario": Positional("A TOML file, or the name of a bundled example."),
    "system": Positional("The game, as a scenario's `system` names it."),
    "variants": Option('PATH=VALUE, a file, or "name: PATH=VALUE; PATH=VALUE".', "CHANGE", flags=("--variant",)),
    "vary": Option("As in foes.Orc.count=2..8, or party.Mira.armour=leather,chain.", "PATH=VALUES"),
    "goal": Option('As in "defeat<=5%", "Mira.dead<=2%", "danger<=hard" or party=50%.', "GOAL"),
    "given": Option("Count only the fights at whose end this holds, as in Mira.down.", "CONDITION"),
    "readings": Option("Again under each other ruling and tactic."),
    "output": output_file("Where to write it."),
}
