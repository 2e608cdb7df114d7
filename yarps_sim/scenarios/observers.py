"""Callbacks for every scenario that is built, which tell a report what files were read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Watcher = Callable[[Any], None]
_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())


def announce(scenario: Any) -> None:
    """Tell each watcher of a scenario, after its sheets are read and before its fights are compiled."""
    for watcher in _watchers.get():
        watcher(scenario)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)
