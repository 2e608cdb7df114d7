"""`train`: how long an improvement takes."""

from typing import Unpack

from yarps_sim.games.api.game import all_games
from yarps_sim.questions.shared.command_line import GAME_OPTION, Command, Option, Positional
from yarps_sim.questions.shared.options_help import CHANGES_ONLY, options_help
from yarps_sim.results.document import Document
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer
from yarps_sim.sampling.work import Options, Work
from yarps_sim.stats.phrases import counted


@options_help(CHANGES_ONLY)
def train(
    start: str | int,
    goal: str | int,
    *,
    no_teacher: bool = False,
    no_school: bool = False,
    outside_type: bool = False,
    system: str | None = None,
    **options: Unpack[Options],
) -> Listing:
    """Work out how long it takes to improve an ability.

    Args:
        start: The present level, as a rank's name or in points.
        goal: The level to reach.
        no_teacher: The character has no teacher.
        no_school: The character has no school.
        outside_type: The ability is outside the character's type.
        system: The game. The default is the first that has rules for training.

    Returns:
        A listing whose `each` has the `kind`, `points`, `time` and `unit` for each kind of ability.

    Example:
        >>> import yarps_sim as ys
        >>> taught, alone = ys.train("Good", "Great"), ys.train("Good", "Great", no_teacher=True)
        >>> alone.each[0]["time"] > taught.each[0]["time"]
        True
    """
    ruleset = Work(**options).ruleset(system or next(game.name for game in all_games() if game.checker.trains))
    trainings = ruleset.game.checker.train(ruleset.rules, start, goal, no_teacher + no_school + outside_type)
    rows, lines = [], []
    for training in trainings:
        rows.append(
            {"kind": training.kind, "points": training.points, "time": training.time, "unit": f"{training.unit}s"}
        )
        article = "an" if training.kind[0] in "aeiou" else "a"
        time, points = counted(training.time, training.unit), counted(training.points, "point")
        lines.append(f"As {article} {training.kind}, {start} to {goal} takes {time}: {points}.")
    times = {f"{training.unit}s": training.time for training in trainings}
    return Listing(Document("", lines, [], footer(None, None, ruleset)), {**times, "each": rows}, rows)


COMMAND = Command(
    {
        "start": Positional("Such as Good, or a number of points."),
        "goal": Positional("A higher one."),
        **dict.fromkeys(("no_teacher", "no_school", "outside_type"), Option("Doubles a skill's time.")),
        "system": GAME_OPTION,
    },
    allows_minus=True,
)
