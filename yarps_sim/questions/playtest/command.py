"""How `yarps playtest` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option, Positional

COMMAND = Command(
    {
        "scenarios": Positional("Scenarios of your own, to play as well."),
        "fights": Option("How many fights to make up; 0 for yours alone."),
    }
)
