"""The page's templates. Whatever goes into one is escaped, so a name is only ever text."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from yarps_sim.base.names import printable
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised, listed, percent

HERE = Path(__file__).parents[1]
STATIC = HERE / "static"


def _does(do: str | dict[str, Any], **details: Any) -> Markup:
    """The attribute that makes an element send this action."""
    action = {"do": do} if isinstance(do, str) else do
    return Markup('data-do="{}"').format(json.dumps(action | details))


def _short(chance: Estimate) -> str:
    """A chance for a narrow column."""
    return percent(chance).replace("under ", "<").replace("over ", ">")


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
    environment.globals |= {"does": _does, "listed": listed, "percent": percent, "short": _short}
    environment.filters["capitalised"] = capitalised
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def shell(carrier: str, inline: bool = False, **settings: Any) -> str:
    """The empty page, which its script fills. `carrier` names the script that takes its messages to Python."""
    files = {name: (STATIC / name).read_text(encoding="utf-8") for name in ("page.css", "page.js", carrier)}
    return render("shell.html", carrier=carrier, files=files if inline else None, settings=json.dumps(settings))
