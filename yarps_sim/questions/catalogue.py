"""The table of all questions, from which the command line, `yarps_sim` and studies learn of them.

A question is the function NAME in `questions/NAME/question.py`, and one line here. Its arguments are read from the
function's signature and docstring. This file imports no question, so that only the one that is asked is loaded.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

# The groups of shared options. A question's function gets them as `**options`.
CHANGES = ("set", "rules", "plugin")
METHOD = ("runs", "precision", "exact", "seed")
WORKERS = ("workers", "scheduler")
EVERY_OPTION = (*CHANGES, *METHOD, *WORKERS)
SIMULATED = (*CHANGES, "runs", "seed", *WORKERS)
# The headings of `yarps --help`, in order.
FOR_GMS, FOR_DESIGNERS, FOR_AUTHORS, FOR_REFERENCE = GROUPS = (
    "For GMs",
    "For designers",
    "For authors",
    "Rolls and reference",
)


class Question(NamedTuple):
    name: str
    summary: str  # for `yarps --help`
    options: tuple[str, ...] = EVERY_OPTION
    in_studies: bool = True
    group: str = FOR_REFERENCE

    @property
    def package(self) -> str:
        return f"yarps_sim.questions.{self.name}"

    @property
    def function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"{self.package}.question"), self.name)
        return function


_TABLE = {
    FOR_GMS: (
        Question("fight", "Who wins, how fast, at what cost to whom; how dangerous it is."),
        Question("replay", "One of the simulated fights, blow by blow.", SIMULATED),
        Question("tune", "The last value that keeps a goal, or the nearest to an even fight."),
        Question("adjust", "The smallest changes that bring a fight to a goal, each with the line to paste."),
        Question("suggest", "Five kinds of encounter, made up to keep a goal for the party.", SIMULATED),
        Question("tactics", "The best plan that a table could follow, and what each choice is worth.", SIMULATED),
        Question("card", "One printable page for each encounter, to run it from.", in_studies=False),
        Question("sheet", "Each combatant as understood: their attack, their defences and the points spent.", CHANGES),
        Question("examples", "The bundled examples.", (), in_studies=False),
    ),
    FOR_DESIGNERS: (
        Question("compare", "What each variant changes, in every measure."),
        Question("sweep", "A fight for every cell of a grid."),
        Question(
            "records", "Who deals the damage, who falls first, when it is settled; every fight as rows.", SIMULATED
        ),
        Question("playtest", "What a change does to the whole game.", SIMULATED),
        Question(
            "balance", "Which rule numbers drive the game, and the smallest changes that reach your goals.", SIMULATED
        ),
        Question("weights", "What each possible purchase adds, and its fair price."),
        Question("builds", "The best builds for a budget, and what beats what."),
        Question("rate", "A rating for each creature that a GM can add up, and a budget for each party.", SIMULATED),
        Question("prices", "A table of prices under which points foretell who wins.", SIMULATED),
    ),
    FOR_REFERENCE: (
        Question("roll", "A roll's distribution, or its odds against another.", (*METHOD, *WORKERS)),
        Question("check", "One check. The way in which the ability is written tells the game."),
        Question("table", "Every ability against every difficulty."),
        Question("train", "The weeks or months that an improvement takes.", CHANGES),
        Question("rules", "Every rule and ruling, with its value and basis.", CHANGES),
        Question("traits", "The ready-made traits, house rules and conditions, with their settings.", CHANGES),
    ),
}
QUESTIONS = {one.name: one._replace(group=group) for group, questions in _TABLE.items() for one in questions}
