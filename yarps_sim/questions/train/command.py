"""How `yarps train` is typed."""

from yarps_sim.questions.shared.command_line import GAME_OPTION, Command, Option, Positional

COMMAND = Command(
    {
        "start": Positional("Such as Good, or a number of points."),
        "goal": Positional("A higher one."),
        **dict.fromkeys(("no_teacher", "no_school", "outside_type"), Option("Doubles a skill's time.")),
        "system": GAME_OPTION,
    },
    allows_minus=True,
)
