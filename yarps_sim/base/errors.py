"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class Readable(Exception):
    """Its message says all that a user needs."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(Readable, ValueError):
    """Something the user wrote cannot be used. `place` is the path to it and `source` its file."""

    def __init__(self, problem: str, *place: str) -> None:
        super().__init__(problem, *place)
        self.problem = problem
        self.place = place
        self.source = ""

    def __str__(self) -> str:
        return ": ".join(part for part in (self.source, ".".join(self.place), self.problem) if part)


class TooLarge(InputError):
    """An exact answer would take too much time or memory, or is not possible."""


class RunError(Readable, RuntimeError):
    """Good input could not be worked through: a worker died, or a file could not be written."""


@contextmanager
def at(*place: str) -> Iterator[None]:
    """Says where an error raised inside happened."""
    try:
        yield
    except InputError as error:
        error.place = (*place, *error.place)
        raise


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 70 else text[:67] + "..."
