"""How `yarps adjust` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option

COMMAND = Command({"keep": Option("Leave this foe unchanged.", "NAME")})
