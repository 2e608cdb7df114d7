"""Scenarios and studies as TOML that reads back the same, in the same order."""

from typing import Any

import tomli_w

from yarps_sim.base.errors import InputError


def _given(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _given(item) for key, item in value.items() if item is not None}
    return [_given(item) for item in value] if isinstance(value, list) else value


def to_toml(table: dict[str, Any]) -> str:
    try:
        return tomli_w.dumps(_given(table), multiline_strings=True)
    except TypeError as error:
        raise InputError(f"this cannot be written as TOML: {error}.") from None
