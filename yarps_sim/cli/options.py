"""Options that are the same wherever they apply."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _panel(panel: str, *options: tuple[Any, str, str, str | None]) -> dict[str, Any]:
    """Each option's annotation, by its name. `--help` lists them together under that heading."""
    return {
        flag[2:]: Annotated[kind, Option(flag, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)]
        for kind, flag, text, metavar in options
    }


CHANGES = _panel(
    "Changes",
    (list[str] | None, "--set", "Change one value, as in foes.Orc.count=7.", "PATH=VALUE"),
    (list[str] | None, "--rules", "Lay a file of house rules over it.", "FILE"),
)
PLUGIN = _panel("Changes", (list[Path] | None, "--plugin", "Run this Python file, for its house rules.", "FILE.py"))
METHOD = _panel(
    "Method",
    (str | None, "--runs", "Simulate this many times; 1e7 works too.", "N"),
    (str | None, "--precision", "Simulate until the sampling error is this small.", "0.1%"),
    (bool, "--exact", "Solve it exactly, or refuse.", None),
    (int | None, "--seed", "Other dice. The default is 1.", "N"),
)
WORKERS = _panel(
    "Method",
    (int | None, "--workers", "Processes to use. Long work uses every core.", "N"),
    (str | None, "--scheduler", "Use the Dask cluster at this address.", "ADDRESS"),
)
OUTPUT = _panel(
    "Output",
    (bool, "--json", "Print JSON.", None),
    (bool, "--markdown", "Print Markdown.", None),
    (Path | None, "--csv", "Save a table.", "FILE"),
    (str | None, "--table", "Which table to save.", "NAME"),
    (Path | None, "--plot", "Save a chart: .png, .svg or .pdf.", "FILE"),
    (str | None, "--chart", "Which chart to save.", "NAME"),
    (bool, "--force", "Replace files that exist.", None),
)
FULL = _panel("Output", (bool, "--full", "Show all of the answer, not only its first screen.", None))
RULES = CHANGES | PLUGIN
FIGHTS = RULES | METHOD | WORKERS
SIMULATED = {name: kind for name, kind in FIGHTS.items() if name not in ("exact", "precision")}
Scenario = Annotated[str, Argument(help="A TOML file, or the name of a bundled example.")]
System = Annotated[str, Argument(help="The game, as a scenario's `system` names it.")]
Readings = Annotated[bool, Option("--readings", help="Again under each other ruling and tactic.")]
Vary = Annotated[
    list[str], Option(metavar="PATH=VALUES", help="As in foes.Orc.count=2..8, or party.Mira.armour=leather,chain.")
]
GOAL_HELP = 'As in "defeat<=5%", "Mira.dead<=2%", "danger<=hard" or party=50%.'
Goal = Annotated[list[str], Option(metavar="GOAL", help=GOAL_HELP)]
Force = Annotated[bool, Option("--force", help="Replace files that exist.")]
SIGNED = {"ignore_unknown_options": True}  # so that an argument may start with a minus
PRINTED = {name: OUTPUT[name] for name in ("json", "markdown")}
