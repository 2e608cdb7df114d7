"""How `yarps tactics` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.questions.shared.command_line import Command, Option, output_file


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    if typed["output"]:
        answer.save(typed["output"], typed["force"])
    return answer


COMMAND = Command(
    {
        "for_": Option("Whose play to plan: party or foes.", "SIDE"),
        "goal": Option("Judge plans by this measure, such as Mira.dead, and not by the danger.", "MEASURE"),
        "keep": Option("Leave this choice as it is, as in party.Mira.target or party.*.line.", "PATH"),
        "output": output_file("Save the plan as a file for --rules."),
    },
    run=_run,
)
