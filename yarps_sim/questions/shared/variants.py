"""Variants: named changes to a scenario, which `compare` and `playtest` judge."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import find
from yarps_sim.results.result import written
from yarps_sim.scenarios.files.layers import KEYS
from yarps_sim.scenarios.paths import read_settings, split_outside_brackets
from yarps_sim.scenarios.scenario import Scenario

Change = Mapping[str, Any] | str | os.PathLike[str]  # values by path, or a file
Variants = Mapping[str, Change] | Sequence[Change] | str
NamedChanges = list[tuple[str, Change]]


def _read_variant(variant: object) -> tuple[str, Change]:
    """Read a dict of values by path, a file, `PATH=VALUE`, or `name: PATH=VALUE; PATH=VALUE`."""
    if isinstance(variant, Mapping):
        return "; ".join(f"{path}={written(value)}" for path, value in variant.items()), variant
    if isinstance(variant, str) and "=" in variant:
        name, colon, settings = variant.partition(":")
        if not colon or "=" in name:
            return variant, read_settings(split_outside_brackets(variant, ";"))
        return name.strip(), read_settings(split_outside_brackets(settings, ";"))
    if isinstance(variant, str | os.PathLike):
        return Path(variant).stem, variant
    raise InputError(f'{shown(variant)} is not a variant. Write one like {{"foes.Orc.count": 7}}.')


def _is_path(key: str, value: object) -> bool:
    """Whether an item of a table of variants is a path with its value, and not a name with its change."""
    if isinstance(value, Mapping | os.PathLike) or "=" in key:
        return False
    start, dot, _ = key.partition(".")
    if isinstance(value, str) and ("=" in value or value.endswith(".toml")):
        is_a_setting = find(re.split(r"[.=]", value)[0].strip(), KEYS) or value.endswith(".toml")
        return bool(find(start, KEYS) and (dot or not is_a_setting))  # as in {"wins": "round >= 3"}
    return bool(dot or find(start, KEYS))


def named_variants(variants: Variants) -> Iterator[tuple[str, Change]]:
    if isinstance(variants, Mapping):
        for key, value in variants.items():
            if _is_path(str(key), value):
                yield _read_variant({key: value})
            else:
                yield str(key), _read_variant(value)[1]
    elif isinstance(variants, str) or not isinstance(variants, Iterable):
        yield _read_variant(variants)
    else:
        yield from map(_read_variant, variants)


def read_variants(variants: Variants, most: int) -> NamedChanges:
    named = list(islice(named_variants(variants), most + 1))
    if not 0 < len(named) <= most:
        raise InputError(f"give from 1 to {most} variants, such as --variant PATH=VALUE.")
    if len(dict(named)) < len(named):
        raise InputError('two variants have the same name. Name one, as in "grim: PATH=VALUE".')
    return named


def new_warnings(base: Scenario, changed: Iterable[Scenario]) -> list[list[str]]:
    """For each changed scenario, the warnings that the base lacks, such as whom a house rule skips."""
    usual = base.warnings()
    return [[line for line in scenario.warnings() if line not in usual] for scenario in changed]


def applied(scenario: Scenario, change: Change) -> Scenario:
    return scenario.set(change) if isinstance(change, Mapping) else scenario.overlay(change)
