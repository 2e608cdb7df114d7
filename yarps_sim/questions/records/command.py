"""How `yarps records` is typed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.questions.shared.command_line import PRINTING, Command, Option


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    if typed["table"] and not typed["output"]:
        raise InputError("--table says what -o saves. Give -o FILE too.")
    answer = ask()
    if typed["output"]:
        answer.save(typed["output"], typed["table"], typed["force"])
    return answer


COMMAND = Command(
    {
        "output": Option("Save a table, as .csv or .parquet.", "FILE", Path, ("-o", "--output", "--csv")),
        "table": Option("fights (the default), combatants, rounds, attacks, endings, measures or course.", "NAME", str),
    },
    (*PRINTING, "plot", "chart"),
    _run,
)
