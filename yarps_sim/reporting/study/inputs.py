"""A report's inputs: a few texts that need no other file, and the keys of the study among them."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.files.layers import read_layers
from yarps_sim.scenarios.files.read_toml import parse_toml
from yarps_sim.scenarios.groups import ONLY_PLACING
from yarps_sim.scenarios.paths import Parts, join_path, read_settings, split_path
from yarps_sim.scenarios.scenario import Scenario

STUDY = "study.toml"
METHOD = ("runs", "precision", "exact")
SHARED = (*METHOD, "seed", "set", "rules")
STUDY_KEYS = (
    *("title", "text", "expect", "brief", "project"),
    *("variants", "scenarios", "sections", "rulings", "command_line"),
    *SHARED,
)
NAMING_SCENARIOS = ("scenario", "scenarios", "against")
NAMED_FILE = {"name", "file"}
Inputs = dict[str, str]


def _is_whole_combatant(parts: Parts, value: Table, is_new: Callable[[str], bool]) -> bool:
    """Whether a table defines a combatant. A single key counts as a change, so a misspelt name is refused."""
    if len(parts) < 2 or fold(parts[-2]) not in ("party", "foes") or parts[-1] == "*":
        return False
    keys = set(map(fold, value))
    describing = keys - ONLY_PLACING
    return len(describing) > 1 or bool(describing and keys & {"count", "from"} and is_new(parts[-1]))


def _leaves(table: Table, start: str, is_new: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        path = f"{start}.{join_path([key])}" if start else key
        if isinstance(value, dict) and value and not _is_whole_combatant(split_path(path), value, is_new):
            yield from _leaves(value, path, is_new)
        else:
            yield path, value


def as_paths(value: object, is_new: Callable[[str], bool] = lambda name: False) -> Table:
    """TOML reads `foes.Orc.count = 7` as tables within tables. A whole new combatant stays one value."""
    if isinstance(value, str | list):
        return read_settings(list(map(str, as_list(value))))
    return dict(_leaves(as_table(value), "", is_new))


def followed_by(first: Table, then: Table) -> Table:
    """Merge two tables of changes. They apply in order, so a path that is given again moves to the end."""
    return {path: value for path, value in first.items() if path not in then} | then


def table_in(inputs: Inputs, name: object) -> Table:
    if not isinstance(name, str) or name not in inputs:
        raise InputError(f"{shown(name)} is not among the report's inputs.")
    return parse_toml(inputs[name], name)


def scenario_in(inputs: Inputs, name: Any, earlier: Sequence[Table] = ()) -> Scenario:
    """Load a scenario from the inputs. They may come from a stranger, so it may name no other file.

    It is read under the `earlier` defaults from the start, since today's may refuse it.
    """
    return Scenario(read_layers(reduce(merge, earlier, table_in(inputs, name)), None, name))


def sealed(overlay: object) -> Table:
    """Read an overlay, and refuse it if it names a file."""
    table = read_layers(as_table(overlay), None)[-1].table
    if "rosters" in table:
        raise InputError("a roster is not among the inputs, and no other file may be read.")
    return table
