"""How `yarps rate` is typed."""

from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command, Option

COMMAND = Command(
    {
        "scenario": SEVERAL_SCENARIOS,
        "column": Option("Score this column of the roster on the same mixes.", "NAME"),
        "mixes": Option("How many mixes to test the sum on, for each party.", "N"),
    }
)
