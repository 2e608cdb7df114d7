"""A house rule's source for a report: with the imports, constants and helpers that it needs, and nothing else."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from yarps_sim.games.api.python_rules import HouseRule


def _definition(name: str, value: object) -> str:
    real_name = getattr(value, "__name__", name)
    imported = name if real_name == name else f"{real_name} as {name}"
    if inspect.ismodule(value):
        return f"import {imported}"
    if callable(value) and hasattr(value, "__name__") and (module := getattr(value, "__module__", None)):
        return f"from {module} import {imported}"
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return f"# Ask the author for {name}, which cannot be shown here."
    return f"{name} = {value!r}"


def _with_needs(function: Callable[..., Any], seen: set[object]) -> Iterator[str]:
    try:
        source = textwrap.dedent(inspect.getsource(function))
        names = [node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    except (OSError, TypeError, SyntaxError):
        yield "# Its source was not at hand."
        return
    around = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    for name in names:
        if name in seen or name in function.__code__.co_varnames or name not in around:
            continue
        seen.add(name)
        value = around[name]
        if inspect.isfunction(value) and value.__globals__ is function.__globals__:
            yield from _with_needs(value, seen)
        elif not isinstance(value, HouseRule):
            yield _definition(name, value)
    yield f"\n{source}"


def source_of(functions: Iterable[Callable[..., Any]]) -> str:
    seen: set[object] = set()
    return "\n".join(part for function in functions for part in _with_needs(function, seen)).strip() + "\n"
