"""A question's parameters, as its function's signature and docstring give them."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args, get_origin


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    types: frozenset[Any]  # every class in its annotation, at any depth
    description: str

    @property
    def key(self) -> str:
        """The name in a study or a flag: `for` where Python needs `for_`."""
        return self.name.removesuffix("_")

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def takes_several(self) -> bool:
        return bool(self.types & {list, Sequence})

    @property
    def takes_file(self) -> bool:
        return any(isinstance(kind, type) and issubclass(kind, os.PathLike) for kind in self.types)


def _types_in(annotation: Any) -> Iterator[Any]:
    yield get_origin(annotation) or annotation
    for inner in get_args(annotation):
        yield from _types_in(inner)


def _descriptions(function: Callable[..., Any]) -> dict[str, str]:
    """The entries under `Args:` in its docstring."""
    section = (inspect.getdoc(function) or "").partition("\nArgs:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {5}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    """All but `**options`."""
    descriptions = _descriptions(function)
    return {
        name: Parameter(name, found.default, frozenset(_types_in(found.annotation)), descriptions.get(name, ""))
        for name, found in inspect.signature(function, eval_str=True).parameters.items()
        if found.kind != found.VAR_KEYWORD
    }
