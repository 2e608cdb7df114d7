"""The page's templates. Whatever goes into one is escaped, so a name is only ever text."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from yarps_sim.base.names import printable
from yarps_sim.results.figures import DangerRows, condition_in_words
from yarps_sim.stats.phrases import capitalised, listed, rounded

HERE = Path(__file__).parents[1]
STATIC = HERE / "static"


def _does(do: str | dict[str, Any], **details: Any) -> Markup:
    """The attribute that makes an element send this action."""
    action = {"do": do} if isinstance(do, str) else do
    return Markup('data-do="{}"').format(json.dumps(action | details))


def _meaning(label: str, rows: DangerRows) -> str:
    """What earns a fight this label, in words that can follow "means that"."""
    if label not in rows:
        return f"it is not even {list(rows)[-1]}, at which {_meaning(list(rows)[-1], rows)}"
    return ", or ".join(map(condition_in_words, rows[label])) or "nothing, under these rules"


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_printable,
    )
    environment.globals |= {"does": _does, "listed": listed, "short": rounded, "meaning": _meaning}
    environment.filters["capitalised"] = capitalised
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def shell(carrier: str, inline: bool = False, **settings: Any) -> str:
    """The empty page, which its script fills. `carrier` names the script that takes its messages to Python."""
    files = {name: (STATIC / name).read_text(encoding="utf-8") for name in ("page.css", "page.js", carrier)}
    return render("shell.html", carrier=carrier, files=files if inline else None, settings=json.dumps(settings))
