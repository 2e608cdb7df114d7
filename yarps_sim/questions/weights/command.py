"""How `yarps weights` is typed."""

from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command, Option

COMMAND = Command({"scenario": SEVERAL_SCENARIOS, "for_": Option("As in party.Gegdin. By default the first.", "PATH")})
