"""How `yarps card` is typed."""

from dataclasses import replace

from yarps_sim.questions.shared.command_line import PRINTING, Command, output_file

COMMAND = Command({"output": replace(output_file("Where to write it.", "FILE.html"), required=True)}, PRINTING)
