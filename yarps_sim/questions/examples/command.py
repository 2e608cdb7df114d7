"""How `yarps examples` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.questions.shared.command_line import PRINTING, Command, Positional, output_file


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    return f"Wrote {typed['output']}.\n" if typed["output"] else answer


COMMAND = Command(
    {"name": Positional("Print this one, to start from."), "output": output_file("Save it there instead.")},
    PRINTING,
    _run,
)
