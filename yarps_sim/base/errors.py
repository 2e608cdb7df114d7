"""The errors that users are meant to read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from yarps_sim.base import limits
from yarps_sim.base.option_names import in_python


class Readable(Exception):
    """An error that is shown to the user as a message, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(Readable, ValueError):
    """Something that the user wrote cannot be used. Its parts are kept apart, so the page can show those that suit it.

    Attributes:
        cause: What is wrong. A key that it names goes in backticks.
        path: The keys that lead to the value. `at` adds to them as the error rises.
        source: The file that holds the value.
        hint: What to do about it, wherever the value was typed.
        allowed: The names that could have been given, if there is such a list.
        syntax: How to write the remedy in a file or on the command line. The page leaves it out.
        pointer: Lines that quote the text and mark the place in it. The page leaves them out.
        unknown_name: The name that is not among those `allowed`.
        stands_alone: Whether the value is wrong whatever the other keys say.
        others: The file's further mistakes, which do not depend on this one.
    """

    def __init__(self, cause: str, *path: str, hint: str = "", syntax: str = "", pointer: str = "") -> None:
        super().__init__(cause, *path)
        self.cause, self.path, self.source = cause, path, ""
        self.hint, self.syntax, self.pointer = hint, syntax, pointer
        self.allowed: Sequence[str] | None = None
        self.unknown_name, self.stands_alone = "", False
        self.others: list[InputError] = []

    @property
    def problem(self) -> str:
        """The whole message, without the source and the path."""
        allowed = "" if self.allowed is None else f"Allowed: {shown_names(self.allowed)}."
        sentences = " ".join(filter(None, (self.cause, self.hint, allowed, self.syntax)))
        return f"{sentences}\n{self.pointer}" if self.pointer else sentences

    @property
    def _located(self) -> str:
        return ": ".join(filter(None, (self.source, ".".join(self.path), self.problem)))

    def __str__(self) -> str:
        return in_python(self.message)

    @property
    def message(self) -> str:
        """All of it, as the command line prints it."""
        if not self.others:
            return self._located
        told = [self, *self.others][: limits.MISTAKES]
        heading = (
            f"there are {len(told)} mistakes" if len(told) > len(self.others) else f"the first {len(told)} mistakes"
        )
        return "\n".join([f"{heading}:", *(f"{number}. {one._located}" for number, one in enumerate(told, 1))])


class TooLarge(InputError):
    """An exact answer would take too much time or memory, or is not possible."""


class RunError(Readable, RuntimeError):
    """Good input could not be worked through: a worker died, or a file could not be written."""


@contextmanager
def at(*path: str) -> Iterator[None]:
    """Put these keys in front of the path of any error raised inside."""
    try:
        yield
    except InputError as error:
        error.path = (*path, *error.path)
        raise


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 70 else text[:67] + "..."


def shown_names(names: Sequence[str]) -> str:
    """A list of names, short enough for a message."""
    return ", ".join([*names[:30], "..."] if len(names) > 30 else names) or "none"
