"""How `yarps playtest` is typed."""

from yarps_sim.questions.shared.command_line import Command, Positional

COMMAND = Command({"scenarios": Positional("Scenarios of your own, to play as well.")})
