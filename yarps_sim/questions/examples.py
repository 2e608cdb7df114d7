"""`examples`: the bundled scenarios and rosters."""

from typing import Any

from yarps_sim.base.names import choose
from yarps_sim.base.version import VERSION
from yarps_sim.games.game import example_folders
from yarps_sim.results.document import Document, Grid
from yarps_sim.results.listing import Listing
from yarps_sim.scenarios.files import bundled, read_text
from yarps_sim.scenarios.parsing import parse_toml


def examples(name: str | None = None) -> Any:
    """The list of bundled examples and rosters, or the text of one."""
    files = {**bundled(".toml"), **bundled(".csv")}
    if name is not None:
        return read_text(files[choose("example", name, files)])
    rows, systems = [], {folder: system for system, folder in example_folders().items()}
    for example, path in files.items():
        description = "A roster of monsters."
        if path.suffix == ".toml":
            description = parse_toml(read_text(path), example).get("description", "")
        rows.append({"name": example, "system": systems[path.parent], "description": description})
    grid = Grid("", ["Example", "Game", "What it is"], [list(row.values()) for row in rows], range(3))
    lead = ["Run one with `yarps fight NAME`, or print it to start from with `yarps examples NAME`."]
    return Listing(Document("", lead, [grid], f"yarps-sim {VERSION}"), {"examples": rows}, rows)
