"""How `yarps roll` is typed."""

from yarps_sim.base.errors import InputError
from yarps_sim.questions.shared.command_line import Command, Option, Positional


def _joined(words: list[str]) -> str:
    if mistyped := [word for word in words if word.startswith("--")]:
        raise InputError(f"there is no option {mistyped[0]}. See yarps roll --help.")
    return " ".join(words)


COMMAND = Command(
    {
        "expression": Positional('Dice such as 2D4+1D8, 4d6kh3 or "{d8!,d6!}kh1".', list[str], _joined),
        "vs": Option("Another roll, to win, tie or lose against.", "DICE"),
    },
    allows_minus=True,
)
