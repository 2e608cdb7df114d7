"""A scenario as layers: each file that it includes, and then its own keys."""

from dataclasses import dataclass, field
from pathlib import Path

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, as_list
from yarps_sim.games.api.validation import known_keys
from yarps_sim.scenarios.encounter_keys import FIGHT_KEYS
from yarps_sim.scenarios.files.finding import WORKBOOKS, failure, locate, read_text, source_name
from yarps_sim.scenarios.files.read_toml import check_depth, parse_toml

OTHER_FILES = ("include", "rosters", "bestiary")  # the keys that bring in other files and their rows
KEYS = (
    *("system", "title", "description", *OTHER_FILES, "rules", "traits", "party"),
    *("encounters", "chosen_route", *FIGHT_KEYS, "now"),
)


@dataclass(frozen=True)
class Layer:
    """One file's own keys, or changes made in Python or on the command line."""

    source: str
    table: Table
    folder: Path | None


@dataclass
class _LayerReader:
    keeps_unknown_keys: bool
    layers: list[Layer] = field(default_factory=list)
    opened: int = 0

    def file(self, path: Path, includers: tuple[Path, ...]) -> None:
        self.opened += 1
        if path.suffix.lower() in (".csv", *WORKBOOKS):
            raise failure(path, "this is a roster.", f'Name it in a scenario: rosters = ["{path.name}"].')
        if path.resolve() in includers:
            circle = " > ".join(link.name for link in (*includers, path))
            raise failure(path, f"files include each other: {circle}. Remove one of these includes.")
        if self.opened > limits.FILES:
            raise failure(path, f"a scenario is limited to {limits.FILES} files.")
        source = source_name(path)
        self.table(Layer(source, parse_toml(read_text(path), path), path.parent), (*includers, path.resolve()))

    def table(self, layer: Layer, includers: tuple[Path, ...]) -> None:
        try:
            table = known_keys(layer.table, [*map(str, layer.table), *KEYS] if self.keeps_unknown_keys else KEYS)
            for name in as_list(table.pop("include", [])):
                self.file(locate(name, layer.folder), includers)
        except InputError as error:
            error.source = error.source or layer.source
            raise
        self.layers.append(Layer(layer.source, table, layer.folder))


def read_layers(source: object, folder: Path | None, name: str = "", keeps_unknown_keys: bool = False) -> list[Layer]:
    """A file, an example or a dict, after all that it includes."""
    reader = _LayerReader(keeps_unknown_keys)
    if isinstance(source, dict):
        check_depth(source)
        reader.table(Layer(name, source, folder), ())
    else:
        reader.file(locate(source, folder), ())
    return reader.layers
