"""Options that are the same wherever they apply, and what is done with an answer."""

import functools
import inspect
import json
import runpy
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.output import check_free, write_files

Command = Callable[..., Any]
INTERRUPTED = 130


def option(kind: Any, flag: str, text: str, metavar: str | None = None, panel: str | None = None) -> Any:
    return Annotated[kind, Option(flag, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)]


def _panel(panel: str, *options: tuple[Any, str, str, str | None]) -> dict[str, Any]:
    return {flag[2:]: option(kind, flag, text, metavar, panel) for kind, flag, text, metavar in options}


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


def _load_plugin(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such plugin file.")
    try:
        runpy.run_path(str(path), run_name="yarps_plugin")
    except InputError as error:
        error.source = error.source or str(path)
        raise
    except Exception as error:
        raise InputError(f"{path}: the plugin failed: {type(error).__name__}: {error}") from None


def _check_output(output: dict[str, Any]) -> None:
    if output["json"] and output["markdown"]:
        raise InputError("give --json or --markdown, not both.")
    for name, file in (("table", "csv"), ("chart", "plot")):
        if output[name] and not output[file]:
            raise InputError(f"--{name} says what --{file} saves. Give --{file} FILE too.")
        if output[file]:
            check_free(output[file], output["force"])
    if output["plot"] and output["plot"].suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{output['plot']}: a chart's file must end in .png, .svg or .pdf.")
    if output["plot"] and output["plot"] == output["csv"]:
        raise InputError("--csv and --plot name the same file.")


def _save(result: Any, output: dict[str, Any]) -> None:
    files = {}
    if output["csv"]:
        from yarps_sim.results.document import to_csv

        files[output["csv"]] = to_csv(result.rows(output["table"]), result.footer)
    if output["plot"]:
        from yarps_sim.results.drawing import picture

        files[output["plot"]] = picture(result.chart(output["chart"]), result.footer, output["plot"].suffix[1:].lower())
    write_files(files, output["force"])


def _print(result: Any, output: dict[str, Any]) -> None:
    if isinstance(result, str):
        sys.stdout.write(result)
    elif output["json"]:
        print(json.dumps(result.to_dict(), indent=1 if sys.stdout.isatty() else None, default=str))
    elif output["markdown"]:
        sys.stdout.write(result.to_markdown())
    else:
        from yarps_sim.results.terminal import SCREEN_WIDTH, show

        if not output["full"] and (screen := result.first_screen()):
            show(screen, pipe_width=SCREEN_WIDTH)
        else:
            show(result.document())
    sys.stdout.flush()


def answering(shared: dict[str, Any], output: dict[str, Any] = OUTPUT) -> Callable[[Command], Command]:
    """Adds shared options to a command, which gets them as `**options` and returns its answer."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            wanted = {name: given.pop(name) if name in output else None for name in OUTPUT | FULL}
            _check_output(wanted)
            for path in given.pop("plugin", None) or ():
                _load_plugin(path)
            if given.get("set"):
                from yarps_sim.scenarios.paths import read_settings

                given["set"] = read_settings(given["set"])
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*cells are finished")  # the answer says so itself
                result = command(**given)
            try:
                if wanted["csv"] or wanted["plot"]:
                    _save(result, wanted)
            finally:
                try:
                    _print(result, wanted)  # a file that cannot be written must not cost the answer
                except BrokenPipeError:
                    raise RunError("the answer was cut short, because its reader closed the pipe.") from None
            if stopped := getattr(result, "stopped", ""):
                print(result.warning, file=sys.stderr)
                raise typer.Exit(INTERRUPTED if stopped == "Interrupted" else 1)
            if getattr(result, "holds", True) is False:
                raise typer.Exit(1)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind.__origin__ is bool else None,
                annotation=kind,
            )
            for name, kind in (shared | output).items()
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate
