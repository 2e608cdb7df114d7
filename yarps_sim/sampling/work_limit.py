"""A limit on all the work that a stranger's question may cause."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


class PastAllowance(Exception):
    """It is not an `InputError`, since a question may catch one of those and try something else."""


@dataclass
class Allowance:
    seconds: float
    spent: float = 0.0
    weight: float = 1.0  # how many times the usual guess the fights in hand may take
    began: float = field(default_factory=time.process_time)

    def expect(self, seconds: float) -> None:
        """Guesses decide, so that every machine agrees. The clock only catches a guess that was far too low."""
        if self.spent + seconds * self.weight > self.seconds or time.process_time() - self.began > 2 * self.seconds:
            raise PastAllowance(f"more than about {self.seconds / 60:g} minutes of one core's work")

    def spend(self, seconds: float) -> None:
        self.expect(seconds)
        self.spent += seconds * self.weight


in_force: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def allowing(seconds: float) -> Iterator[Allowance]:
    allowance = Allowance(seconds)
    token = in_force.set(allowance)
    try:
        yield allowance
    finally:
        in_force.reset(token)
