"""How `yarps prices` is typed."""

from yarps_sim.questions.shared.command_line import FIXED_KEYS, Command, Option, answer_and_save, output_file

COMMAND = Command(
    {
        "output": output_file("Save them as a rules file."),
        "budgets": Option("Points that the builds have, as in 20,40.", "N,N", str),
        "keep": FIXED_KEYS,
    },
    run=answer_and_save,
)
