"""How `yarps card` is typed."""

from collections.abc import Callable
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.questions.shared.command_line import PRINTING, Command, output_file


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    if not typed["output"]:
        raise InputError("say where to write the card, with -o FILE.html.")
    return ask()


COMMAND = Command(
    {"output": output_file("Where to write it. This is required.", "FILE.html")}, (*PRINTING, "force"), _run
)
