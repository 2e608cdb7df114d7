"""What every command does around its question: the shared options before it, and saving and printing after it."""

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

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.safe_files import check_free, check_writable, guarding, is_among, place_of, write_files
from yarps_sim.cli.options import SHARED, typer_parameters
from yarps_sim.questions.shared.command_line import Command, Positional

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


def _check_output(output: dict[str, Any], file_of_command: Path | None, rules: list[str]) -> None:
    if output["json"] and output["markdown"]:
        raise InputError("give --json or --markdown, not both.")
    for name, file in (("table", "csv"), ("chart", "plot")):
        if output[name] and not output[file]:
            raise InputError(f"--{name} says what --{file} saves. Give --{file} FILE too.")
        if output[file]:
            check_free(output[file], output["force"])
    if output["plot"] and output["plot"].suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{output['plot']}: a chart's file must end in .png, .svg or .pdf.")
    places = [place_of(file) for file in (output["csv"], output["plot"]) if file]
    if len(set(places)) < len(places):
        raise InputError("--csv and --plot name the same file.")
    if file_of_command:
        if place_of(file_of_command) in places:
            raise InputError("-o names the same file as --csv or --plot.")
        # New rules may keep all that the old ones said, and only the answer can show that.
        may_keep_all = file_of_command.suffix.lower() == ".toml" and is_among(file_of_command, map(Path, rules))
        (check_writable if may_keep_all else check_free)(file_of_command, output["force"])


def _save(result: Any, output: dict[str, Any]) -> None:
    files = {}
    if output["csv"]:
        from yarps_sim.results.document import to_csv

        files[output["csv"]] = to_csv(result.rows(output["table"]), result.footer)
    if output["plot"]:
        from yarps_sim.results.drawing import picture

        files[output["plot"]] = picture(result.chart(output["chart"]), result.footer, output["plot"].suffix[1:].lower())
    write_files(files, output["force"])


def _show(result: Any, output: dict[str, Any]) -> None:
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


def _print(result: Any, output: dict[str, Any]) -> None:
    with suppress(BrokenPipeError):  # its reader, such as `head`, has all that it wants
        _show(result, output)


def _arguments(
    function: Callable[..., Any], command: Command, options: tuple[str, ...], typed: dict[str, Any]
) -> dict[str, Any]:
    """What the function is called with."""
    wanted = {*inspect.signature(function).parameters, *options} - {"plugin"}
    arguments = {name: value for name, value in typed.items() if name in wanted}
    for name, argument in command.arguments.items():
        if isinstance(argument, Positional) and argument.read and typed[name]:
            arguments[name] = argument.read(typed[name])
    if arguments.get("set"):
        from yarps_sim.scenarios.paths import read_settings

        arguments["set"] = read_settings(arguments["set"])
    return arguments


def answering(function: Callable[..., Any], command: Command, options: tuple[str, ...]) -> Callable[..., None]:
    """The function as a command for Typer. `options` names the shared options that it takes."""

    def run(**typed: Any) -> None:
        with guarding(typed.get("plugin") or ()):
            answer(typed)

    def answer(typed: dict[str, Any]) -> None:
        output = {name: typed[name] if name in command.output else None for name in SHARED["Output"]}
        _check_output(output, typed.get("output"), typed.get("rules") or [])
        for path in typed.get("plugin") or ():
            _load_plugin(path)
        result: Any = None

        def ask() -> Any:
            nonlocal result
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*cells are finished")  # the answer says so itself
                result = function(**_arguments(function, command, options, typed))
            return result

        try:
            result = command.run(ask, typed)
            if output["csv"] or output["plot"]:
                _save(result, output)
        except (InputError, RunError, OSError):
            if result is not None:
                _print(result, output)  # a file that cannot be written must not cost the answer
            raise
        _print(result, output)
        if stopped := getattr(result, "stopped", ""):
            print(result.warning, file=sys.stderr)
            raise typer.Exit(INTERRUPTED if stopped == "Interrupted" else 1)
        if getattr(result, "holds", True) is False:
            raise typer.Exit(1)

    parameters = list(typer_parameters(function, command, (*options, *command.output)))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
