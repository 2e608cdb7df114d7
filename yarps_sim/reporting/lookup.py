"""Figures by name, for a study's text and claims. A name is looked up, and never run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, unknown
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import split_path
from yarps_sim.stats.estimates import Estimate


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
    """Items that share a name go by their sides or by number, so that the bare name stands for none of them."""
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
    return {name: item for alike in namesakes.values() for name, item in _told_apart(alike)}


def children(node: Any) -> Table:
    if isinstance(node, list):
        return _by_name(node)
    return node if isinstance(node, dict) else {}


def _reachable(node: Any) -> Table:
    """With shortcuts: `wear` for `variants.wear`, `party` for `outcomes.party`, `wipe` for `result.wipe`."""
    own, near = children(node), dict[str, Any]()
    if isinstance(node, list):
        near = {item: item for item in node if isinstance(item, str)}
    for key in ("result", "outcomes", "each", "cells", "purchases", "encounters", "combatants", "variants"):
        if own.get(key):
            near |= (_reachable if key == "result" else children)(own[key])
    return near | own


def is_estimate(node: Any) -> bool:
    return isinstance(node, dict) and node.keys() == {"value", "low", "high"}


def node_at(figures: Any, parts: Sequence[str], path: str) -> Any:
    """A name may itself hold dots, so the longest that fits is taken. `path` is for the error."""
    if not parts:
        return figures
    options = _reachable(figures)
    for used in range(len(parts), 0, -1):
        name = ".".join(parts[:used])
        if (key := name if name in options else find(name, options)) is not None:
            return node_at(options[key], parts[used:], path)
    raise unknown("figure", parts[0], options, path)


def look_up(figures: Any, path: str) -> Any:
    node = node_at(figures, split_path(path.strip()), path)
    if isinstance(node, dict) and is_estimate(node.get("mean")):
        node = node["mean"]
    if isinstance(node, dict) and not is_estimate(node):
        raise InputError(f"this is several figures. Add one of: {', '.join(list(node)[:30])}.", path)
    return Estimate(**node) if is_estimate(node) else node


def estimates(node: Any, path: str = "") -> Iterator[tuple[str, Estimate]]:
    if is_estimate(node):
        yield path, Estimate(**node)
    else:
        for name, child in children(node).items():
            if name not in ("matrix", "builds"):  # these depend on which builds the dice let through
                yield from estimates(child, f"{path}.{name}".lstrip("."))
