"""Figures by name, for a study's text and claims. A name is looked up, and never run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold, unknown
from yarps_sim.results.marks import MarkedEstimate, Storage, Unit
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import split_path

# The lists whose items a path may name directly, as in `wear` for `variants.wear`. The earlier is tried first.
SHORTCUTS = ("variants", "combatants", "encounters", "purchases", "cells", "each")


@dataclass(frozen=True)
class Scope:
    """What a study's text can name: the figures of its own section, and those of any section after its name."""

    figures: Table
    sections: Table


@dataclass(frozen=True)
class PathStep:
    """One step into an answer. `key` is empty where a user chose the name, so that no name is taken for a key."""

    key: str
    node: Any


def _name(item: Any, index: int) -> str:
    """A variant or combatant goes by its name, a cell by its values, and anything else by its place from 0."""
    if isinstance(item, dict):
        if isinstance(item.get("values"), dict):
            return ",".join(map(written, item["values"].values()))
        for keys in (["name"], ["rank", "difficulty"], ["chain", "challenge"]):
            if all(key in item for key in keys):
                return ",".join(written(item[key]) for key in keys)
        if "value" in item and "status" in item:  # one that `tune` tried
            return written(item["value"])
        if "baseline" in item:
            return str(item["baseline"]["title"])
    return str(index)


def _told_apart(alike: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Add a side or a number to items that share a name. The bare name then matches none of them."""
    if len(alike) == 1:
        return alike
    if len({children(item).get("side") for _, item in alike} - {None}) == len(alike):
        return [(f"{item['side']}.{name}", item) for name, item in alike]
    return [(f"{name} ({number})", item) for number, (name, item) in enumerate(alike, 1)]


def _by_name(items: list[Any]) -> Table:
    namesakes: defaultdict[str, list[tuple[str, Any]]] = defaultdict(list)
    for index, item in enumerate(items):
        name = _name(item, index)
        alike = namesakes[fold(name)]
        if not alike or alike[0] != (name, item):  # the same answer twice is still one
            alike.append((name, item))
    named = {name: item for (name, item), *others in namesakes.values() if not others}
    table = {}
    for alike in namesakes.values():
        for name, item in _told_apart(alike):
            while len(alike) > 1 and (name in named or name in table):  # a user has called another item just that
                name += "'"
            table[name] = item
    return table


def children(node: Any) -> Table:
    if isinstance(node, Scope):
        return node.sections | node.figures
    if isinstance(node, list):
        return _by_name(node)
    return node if isinstance(node, dict) else {}


def _ways(node: Any) -> Iterator[tuple[str, list[PathStep]]]:
    """Each name that a path may go on with, and the steps that it stands for. The shortcuts come last."""
    if isinstance(node, list):
        yield from ((name, [PathStep("", item)]) for name, item in children(node).items())
        yield from ((item, [PathStep("", item)]) for item in node if isinstance(item, str))
        return
    table = node.figures if isinstance(node, Scope) else children(node)
    yield from ((key, [PathStep(key, child)]) for key, child in table.items())
    if isinstance(node, Scope):
        yield from ((name, [PathStep("", figures)]) for name, figures in node.sections.items())
    for key in (*SHORTCUTS, "outcomes", "result"):  # `party` for `outcomes.party`, and `wipe` for `result.wipe`
        for name, steps in _ways(table[key]) if table.get(key) else ():
            yield name, [PathStep(key, table[key]), *steps]


def _follow(node: Any, parts: Sequence[str], path: str, end: Callable[[Any], list[PathStep]]) -> list[PathStep]:
    """Where a name has several meanings, the first that fits the rest of the path counts. `path` is for the error."""
    if not parts:
        return end(node)
    ways, errors = list(_ways(node)), []
    for used in range(len(parts), 0, -1):  # a name may itself hold dots
        wanted = ".".join(parts[:used])
        folded = fold(wanted)
        alike = [way for way in ways if fold(way[0]) == folded]
        for _, steps in sorted(alike, key=lambda way: way[0] != wanted):
            try:
                return [*steps, *_follow(steps[-1].node, parts[used:], path, end)]
            except InputError as error:
                errors.append(error)
    raise errors[0] if errors else unknown("figure", parts[0], dict(ways), path)


def node_at(figures: Any, parts: Sequence[str], path: str) -> Any:
    return _follow(figures, parts, path, lambda node: [PathStep("", node)])[-1].node


def steps_to(figures: Any, path: str) -> list[PathStep]:
    """The steps along a path to one figure, with the shortcuts written out."""

    def one_figure(node: Any) -> list[PathStep]:
        if not isinstance(node, dict) or isinstance(node, MarkedEstimate):
            return []
        if isinstance(node.get("mean"), MarkedEstimate):
            return [PathStep("mean", node["mean"])]
        raise InputError(f"this is several figures. Add one of: {', '.join(list(node)[:30])}.", path)

    return _follow(figures, split_path(path.strip()), path, one_figure)


def look_up(figures: Any, path: str) -> Any:
    node = steps_to(figures, path)[-1].node
    return node.estimate if isinstance(node, MarkedEstimate) else node


def unit_at(figures: Any, path: str) -> Unit | None:
    """None if the figure is not an estimate."""
    node = steps_to(figures, path)[-1].node
    return node.unit if isinstance(node, MarkedEstimate) else None


def estimates(node: Any, path: str = "") -> Iterator[tuple[str, MarkedEstimate]]:
    """Every estimate that a rerun can be compared with, and its path."""
    if not isinstance(node, MarkedEstimate):
        for name, child in children(node).items():
            yield from estimates(child, f"{path}.{name}".lstrip("."))
    elif node.storage != Storage.UNSTABLE:
        yield path, node
