"""A hint is written with the command line's options. In Python it names the arguments instead."""

import re

SWITCHES = ("exact", "force", "no-limit", "readings", "typical", "worst")
TABLES = ("set", "vary")
LISTS = ("variant", "with")
PLAIN = (
    "against",
    "budget",
    "fights",
    "for",
    "given",
    "goal",
    "matchups",
    "precision",
    "run",
    "runs",
    "scenario",
    "vs",
)
_RENAMED = {"for": "for_", "with": "with_", "variant": "variants", "no-limit": "no_limit"}
_OPTION = re.compile(
    rf"(?<!\S)--(?P<name>{'|'.join((*SWITCHES, *TABLES, *LISTS, *PLAIN))})\b(?P<value> \"[^\"]*\"| \d+| \S+=\S*[^\s.])?"
)


def _argument(option: re.Match[str]) -> str:
    name, value = option["name"], (option["value"] or "").strip().strip('"')
    if name in SWITCHES:
        value = f"True {value}".strip()
    elif value and name in TABLES:
        path, _, setting = value.partition("=")
        value = repr({path: False if setting == "false" else setting})
    elif value and name in LISTS:
        value = repr([value])
    return f"{_RENAMED.get(name, name)}={value}" if value else f"`{_RENAMED.get(name, name)}`"


def in_python(text: str) -> str:
    """So "Give one, as in --budget 60." becomes "Give one, as in budget=60."."""
    return _OPTION.sub(_argument, text)
