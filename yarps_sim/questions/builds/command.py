"""How `yarps builds` is typed."""

from yarps_sim.questions.shared.command_line import FIXED_KEYS, Command, Option

COMMAND = Command(
    {
        "against": Option("Fight its foes, not each other.", "SCENARIO"),
        "for_": Option("In this party member's place, not alone.", "PATH"),
        "keep": FIXED_KEYS,
    }
)
