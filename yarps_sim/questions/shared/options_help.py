"""The help for the options that questions share. It is written here once, and added to each question's docstring."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

HELP = {
    "set": 'Values to change, by path, as in {"foes.Orc.count": 7} or {"rules.max_rounds": 50}.',
    "rules": "A file or a dict to lay over the scenario or the rules, or a list of them. They apply before `set`.",
    "runs": "How many times to simulate. More runs give a smaller sampling error.",
    "seed": "Which dice to use. The default is 1, and the same seed gives the same answer.",
    "workers": "How many processes to use. By default, long work uses every core. It never changes an answer.",
    "executor": "A `concurrent.futures` executor or a Dask client to do the work.",
    "scheduler": "The address of a Dask scheduler to do the work.",
    "precision": 'Simulate until every chance is known this well, as in "0.1%". `runs` is then an upper limit.',
    "exact": "Solve it exactly, or raise `TooLarge`. By default, only what is quick to solve is solved.",
}
EVERY_OPTION = tuple(HELP)
SIMULATION_ONLY = tuple(name for name in HELP if name not in ("precision", "exact"))
CHANGES_ONLY = ("set", "rules")

Question = TypeVar("Question", bound=Callable[..., Any])


def options_help(names: Sequence[str] = EVERY_OPTION) -> Callable[[Question], Question]:
    """Make a decorator that explains the named options in a docstring, before its `Returns:`."""
    entries = textwrap.indent("\n".join(f"{name}: {HELP[name]}" for name in names), "    ")

    def decorate(question: Question) -> Question:
        text = inspect.cleandoc(question.__doc__ or "")
        question.__doc__ = text.replace("\nReturns:", f"\nKeyword Args:\n{entries}\n\nReturns:", 1)
        return question

    return decorate
