"""How `yarps compare` is typed."""

from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command

COMMAND = Command({"scenario": SEVERAL_SCENARIOS})
