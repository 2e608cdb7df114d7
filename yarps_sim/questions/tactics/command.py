"""How `yarps tactics` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option, answer_and_save, output_file

COMMAND = Command(
    {
        "for_": Option("Whose play to plan: party or foes.", "SIDE"),
        "goal": Option("Judge plans by this measure, such as Mira.dead, and not by the danger.", "MEASURE"),
        "keep": Option("Leave this choice as it is, as in party.Mira.target or party.*.line.", "PATH"),
        "output": output_file("Save the plan as a file for --rules."),
    },
    run=answer_and_save,
)
