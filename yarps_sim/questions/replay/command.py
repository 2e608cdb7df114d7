"""How `yarps replay` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option

COMMAND = Command(
    {
        "run": Option("Fight number N, counted from 0."),
        "worst": Option("Most of the party dead, then down, then the shortest."),
        "typical": Option("The likeliest kind of fight. This is the default."),
    }
)
