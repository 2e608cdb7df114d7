"""Figures by name, for a study's text and claims. A name is looked up, and never run."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, unknown
from yarps_sim.games.rules import LABELS
from yarps_sim.results.figures import shown_to_hold
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import join_path, split_path
from yarps_sim.stats.conditions import CHANCES, Condition, read_number, split_condition
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import amount, listed, percent_with_error, signed

DIFFERENCES = {"shift", "gain", "per_point"}
AMOUNTS = {"rounds", "fair_price", "worth", "fitted", "settled"}
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def _name(item: Any, index: int) -> str:
    """A variant or combatant goes by its name, a cell by its values, and anything else by its place from 0."""
    if isinstance(item, dict):
        if isinstance(item.get("values"), dict):
            return ",".join(map(written, item["values"].values()))
        for keys in (["name"], ["rank", "difficulty"], ["chain", "challenge"], ["value", "status"]):
            if all(key in item for key in keys):
                return ",".join(written(item[key]) for key in keys if key != "status")
        if "baseline" in item:
            return str(item["baseline"]["title"])
    return str(index)


def children(node: Any) -> Table:
    if isinstance(node, list):
        return {_name(item, index): item for index, item in enumerate(node)}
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
    """`path` is for the error."""
    node = figures
    for part in parts:
        options = _reachable(node)
        if (key := find(part, options)) is None:
            raise unknown("figure", part, options, path)
        node = options[key]
    return node


def look_up(figures: Any, path: str) -> Any:
    node = node_at(figures, split_path(path.strip()), path)
    if isinstance(node, dict) and is_estimate(node.get("mean")):
        node = node["mean"]
    if isinstance(node, dict) and not is_estimate(node):
        raise InputError(f"this is several figures. Add one of: {', '.join(list(node)[:30])}.", path)
    return Estimate(**node) if is_estimate(node) else node


def _shift_is_a_chance(figures: Any, parts: list[str]) -> bool:
    """A reading shifts whatever its answer measures."""
    readings = parts[: len(parts) - parts[::-1].index("readings")] if "readings" in parts else []
    measure = look_up(figures, join_path([*readings, "measure"])) if readings else "party"
    return measure.partition(":")[0] in (*CHANCES, "first_strike")


def _amount(figure: Estimate) -> str:
    """A second decimal would be noise beside a wide interval."""
    return f"{figure.value:.1f} ±{figure.half_width:.1f}" if figure.half_width >= 0.15 else amount(figure)


def told(figures: Any, path: str, with_unit: bool = True) -> str:
    """In its own unit, which the end of its path says: the parts before may be anybody's names."""
    figure, parts = look_up(figures, path), [fold(part) for part in split_path(path.strip())]
    if isinstance(figure, list):
        return listed(list(map(written, figure)), 30) or "none"
    if isinstance(figure, float):
        return f"{figure:.4g}"
    if not isinstance(figure, Estimate):
        return "none" if figure is None else written(figure)

    def change(scale: int, unit: str) -> str:
        return f"{signed(figure, scale)} {unit}" if with_unit else signed(figure, scale)

    *_, group, before, name = ["", "", *(parts[:-1] if parts[-1] == "mean" else parts)]
    if name == "swinginess":
        return change(100, "per cent")
    if name == "shift" and not _shift_is_a_chance(figures, parts):
        return signed(figure, 1)
    if before == "difference" or name in DIFFERENCES:
        return change(1, "rounds") if name == "rounds" else change(100, "percentage points")
    is_share = before == "explained" or group == "parts" or (name not in AMOUNTS and 0 <= figure.value <= 1)
    return percent_with_error(figure) if is_share else _amount(figure)


def read_prose(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{shown(text)} should be some text, in quotes.", "text")
    return text


def with_braces_replaced(text: str, replacement: Callable[[str], str], keep_doubled: bool = False) -> str:
    """Doubled braces stand for themselves."""

    def replaced(found: re.Match[str]) -> str:
        if found[1] is not None:
            return replacement(found[1])
        return found[0] if keep_doubled else found[0][0]

    with at("text"):
        return BRACES.sub(replaced, text)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.]+(e-?\d+)?\s*%?", text))


def holds(claim: object, figures: Any, widened: float = 1.0) -> bool | None:
    """None where the interval, made this many times wider, reaches both sides. The right side may be a figure."""
    left, test, right = split_condition(claim)
    figure = look_up(figures, left)
    if isinstance(figure, str) and figure in LABELS and find(right, LABELS):
        return Condition("", test, LABELS.index(fold(right))).holds(LABELS.index(figure))
    if isinstance(figure, bool) or not isinstance(figure, Estimate | int | float):
        if test != "=":
            raise InputError(f"{left} is not a number, so it can only be tested with =.")
        return fold(told(figures, left)) == fold(right)
    other = read_number(right) if is_number(right) else look_up(figures, right)
    if not isinstance(other, Estimate | int | float):
        raise InputError(f"{right} is not a number.")
    own, level = (value if isinstance(value, Estimate) else Estimate.exact(value) for value in (figure, other))
    gap = own.minus(level)
    more = (widened - 1) * gap.half_width
    return shown_to_hold(Condition("", test, 0), Estimate(gap.value, gap.low - more, gap.high + more))


def estimates(node: Any, path: str = "") -> Iterator[tuple[str, Estimate]]:
    if is_estimate(node):
        yield path, Estimate(**node)
    else:
        for name, child in children(node).items():
            if name not in ("matrix", "builds"):  # these depend on which builds the dice let through
                yield from estimates(child, f"{path}.{name}".lstrip("."))
