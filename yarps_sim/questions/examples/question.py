"""`examples`: the bundled scenarios and rosters."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import choose
from yarps_sim.base.safe_files import write_files
from yarps_sim.base.version import VERSION
from yarps_sim.games.api.game import example_folders
from yarps_sim.questions.shared.command_line import PRINTING, Command, Positional, output_file
from yarps_sim.results.document import Document, Grid
from yarps_sim.results.listing import Listing
from yarps_sim.scenarios.files.finding import bundled, read_text
from yarps_sim.scenarios.files.read_toml import parse_toml


def examples(name: str | None = None, output: str | os.PathLike[str] | None = None, *, force: bool = False) -> Any:
    """List the bundled scenarios and rosters, or give the text of one.

    Args:
        name: The example to give. By default, all are listed.
        output: A file to save that example in.
        force: Replace `output` if it exists.

    Returns:
        A listing with `examples`, each with its `name`, `system` and `description`. With a `name`, the text of that
        example's file.

    Example:
        >>> import yarps_sim as ys
        >>> text = ys.examples("ambush", "mine.toml")
        >>> ys.load("mine.toml").title == ys.load("ambush").title
        True
    """
    files = {**bundled(".toml"), **bundled(".csv")}
    if name is not None:
        text = read_text(files[choose("example", name, files)])
        if output is not None:
            write_files({Path(output): text.encode()}, force)
        return text
    if output is not None:
        raise InputError("say which example to save, as in: yarps examples ambush -o mine.toml")
    rows, systems = [], {folder: system for system, folder in example_folders().items()}
    for example, path in files.items():
        description = "A roster of monsters."
        if path.suffix == ".toml":
            description = parse_toml(read_text(path), example).get("description", "")
        rows.append({"name": example, "system": systems[path.parent], "description": description})
    grid = Grid("", ["Example", "Game", "What it is"], [list(row.values()) for row in rows], range(3))
    lead = ["Run one with `yarps fight NAME`, or save it to start from with `yarps examples NAME -o FILE`."]
    return Listing(Document("", lead, [grid], f"yarps-sim {VERSION}"), {"examples": rows}, rows)


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    return f"Wrote {typed['output']}.\n" if typed["output"] else answer


COMMAND = Command(
    {"name": Positional("Print this one, to start from."), "output": output_file("Save it there instead.")},
    PRINTING,
    _run,
)
