"""How `yarps sweep` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option

_HELP = "Show this too, as in comeback, settled, Mira.damage_share or Mira.falls_first."
COMMAND = Command({"measures": Option(_HELP, "NAME", flags=("--measure",))})
