"""How `yarps check` is typed."""

from yarps_sim.questions.shared.command_line import GAME_OPTION, Command, Option, Positional

COMMAND = Command(
    {
        "ability": Positional("As its game writes it, such as Good or D8+D4."),
        "difficulty": Positional("Such as Difficult, hard or 2D6.", list[str], " ".join),
        "vs": Option("An opponent's ability.", "ABILITY"),
        "modifier": Option("Steps added to a named difficulty.", kind=int),
        "threatening": Option("Dice against dice: the opponent defends, and wins ties."),
        "defending": Option("Dice against dice: the one who checks defends, and wins ties."),
        "system": GAME_OPTION,
        "scenario": Option("Use its rules, and its combatants, as in Mira.ABILITY.", "FILE"),
    }
)
