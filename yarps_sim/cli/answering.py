"""What every command does around its question: the shared options before it, and saving and printing after it."""

import functools
import inspect
import json
import runpy
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

from yarps_sim.base.errors import InputError
from yarps_sim.base.safe_files import check_free, write_files
from yarps_sim.cli.options import FULL, OUTPUT

Command = Callable[..., Any]
INTERRUPTED = 130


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


def _parameters(command: Command, options: dict[str, Any]) -> list[inspect.Parameter]:
    """The command's own, with those options in place of its `**options`. Typer reads them from a signature."""
    parameters = [own for own in inspect.signature(command).parameters.values() if own.kind != own.VAR_KEYWORD]
    for name, kind in options.items():
        default = False if kind.__origin__ is bool else None
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    return parameters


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
                with suppress(BrokenPipeError):  # its reader, such as `head`, has all that it wants
                    _print(result, wanted)  # a file that cannot be written must not cost the answer
            if stopped := getattr(result, "stopped", ""):
                print(result.warning, file=sys.stderr)
                raise typer.Exit(INTERRUPTED if stopped == "Interrupted" else 1)
            if getattr(result, "holds", True) is False:
                raise typer.Exit(1)

        parameters = _parameters(command, shared | output)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
