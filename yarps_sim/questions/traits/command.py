"""How `yarps traits` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.questions.shared.command_line import Command, Positional


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    if typed["name"] is None or any(typed[form] for form in ("json", "markdown", "csv", "plot")):
        return answer
    return answer.toml  # bare, so that it can be added to a file


COMMAND = Command({"name": Positional("Print this one as TOML, to copy and change.")}, run=_run)
