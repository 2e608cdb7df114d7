"""A question as users call it: nothing that it or its answer writes may cost a file that it read."""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from pathlib import Path
from typing import Any

from yarps_sim.base.names import as_list, get
from yarps_sim.base.safe_files import guarding
from yarps_sim.scenarios.scenario import Scenario


def _files_of(scenario: Scenario) -> Iterator[Path]:
    for layer in scenario.layers:
        if layer.folder is not None:
            yield Path(layer.source)
            for roster in as_list(layer.table.get("rosters", [])):
                name = get(roster, "file") if isinstance(roster, dict) else roster
                yield layer.folder / str(name).replace("\\", "/")


def _read_beforehand(arguments: list[object]) -> Iterator[Path]:
    """The files of each scenario that is handed over already loaded, however deep in a list or a study."""
    seen = set()
    while arguments:
        given = arguments.pop()
        if isinstance(given, Scenario):
            yield from _files_of(given)
        elif isinstance(given, dict | list | tuple) and id(given) not in seen:
            seen.add(id(given))
            arguments += given.values() if isinstance(given, dict) else given


@cache
def guarded(question: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(question)
    def ask(*arguments: Any, **options: Any) -> Any:
        with guarding(_read_beforehand([arguments, options])) as read:
            answer = question(*arguments, **options)
        if hasattr(type(answer), "save"):
            vars(answer)["files_read"] = frozenset(read)  # the answer may be frozen
        return answer

    ask.__module__ = "yarps_sim"  # where pickle finds it
    return ask
