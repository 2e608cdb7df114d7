"""How `yarps balance` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.questions.shared.command_line import Command, Option, Positional, answer_and_save, output_file


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    if typed["output"] and not typed["goal"]:
        raise InputError("-o writes the first suggestion, and without a --goal there is none.")
    return answer_and_save(ask, typed)


COMMAND = Command(
    {
        "scenarios": Positional("Scenarios of your own, to play as well."),
        "vary": Option("A knob, as in rules.max_rounds=5..8. By default, the game's own list.", "PATH=VALUES"),
        "goal": Option('A limit, as in "rounds<=5"; or with a sign a change, as in "any_death<=+0%".', "GOAL"),
        "output": output_file("Save the first suggestion as a rules file."),
    },
    run=_run,
)
