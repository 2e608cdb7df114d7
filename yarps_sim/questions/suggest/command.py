"""How `yarps suggest` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option

COMMAND = Command(
    {
        "with_": Option("Build every encounter round this creature.", "NAME"),
        "tag": Option("Use only rows with this word under `tags`.", "WORD"),
        "encounter": Option("In a day, the encounter to fill.", "NAME"),
    }
)
