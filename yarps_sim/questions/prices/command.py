"""How `yarps prices` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.questions.shared.command_line import FIXED_KEYS, Command, Option, output_file


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    if typed["output"]:
        answer.save(typed["output"], typed["force"])
    return answer


COMMAND = Command(
    {
        "output": output_file("Save them as a rules file."),
        "budgets": Option("Points that the builds have, as in 20,40.", "N,N", str),
        "keep": FIXED_KEYS,
    },
    run=_run,
)
