"""How `yarps fight` is typed."""

from yarps_sim.questions.shared.command_line import OUTPUT, Command

COMMAND = Command(output=(*OUTPUT, "full"))
