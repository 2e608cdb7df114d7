"""Finding a user's file or a bundled one, and reading its text."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import find, nearest
from yarps_sim.base.safe_files import note_read
from yarps_sim.games.api.game import example_folders

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")  # the last three get the advice to save as .xlsx


def bundled(suffix: str) -> dict[str, Path]:
    paths = [path for folder in example_folders().values() for path in folder.glob(f"*{suffix}")]
    return {path.stem: path for path in sorted(paths, key=lambda path: path.name)}


def source_name(path: Path) -> str:
    """How messages and reports name a file: a bundled one by its name alone."""
    return path.stem if path.parent in example_folders().values() else str(path)


def failure(source: object, cause: str, syntax: str = "") -> InputError:
    error = InputError(cause, syntax=syntax)
    error.source = str(source)
    return error


def locate(name: object, folder: Path | None, suffix: str = ".toml") -> Path:
    """A file in that folder, or else a bundled one. With no folder, nothing outside may be read."""
    if not isinstance(name, str | Path) or "\0" in str(name) or len(str(name)) > 1000:
        raise InputError(f"{shown(name)} is not a file name.")
    if folder is None:
        raise InputError(f"{shown(str(name))} is not among the inputs, and no other file may be read.")
    path = folder / str(name).replace("\\", "/")  # as typed on Windows
    try:
        if path.is_file():
            return path
    except OSError as error:
        raise failure(path, f"cannot be read: {error.strerror}.") from None
    examples = bundled(suffix)
    if example := find(str(name), examples):
        return examples[example]
    if os.path.isfile(f"{path}{suffix}"):
        guess: str | None = f"{path.name}{suffix}"
    else:
        guess = nearest(path.name, [*examples, *(other.name for other in path.parent.glob(f"*{suffix}"))])
    problem = "is a folder, not a file." if path.is_dir() else "there is no such file or bundled example."
    hint = f" Did you mean {guess!r}?" if guess else ""
    raise failure(path, f"{problem}{hint} Bundled: {', '.join(examples) or 'none'}.")


@contextmanager
def within(source: object) -> Iterator[None]:
    """Name the file, or the part of one, in any error raised inside."""
    try:
        yield
    except InputError as error:
        error.source = ", ".join(filter(None, (str(source), error.source)))
        raise


def check_file_size(data: bytes) -> None:
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"a file is limited to {limits.FILE_BYTES // 10**6} MB. Split it, or cut it down.")


def read_bytes(path: Path) -> bytes:
    note_read(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from None
    check_file_size(data)
    return data


def decoded(data: bytes) -> str:
    """Decode UTF-8. Zero bytes are refused, since they mark UTF-16 that would otherwise decode."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    raise InputError('is not UTF-8 text. Save it again as "UTF-8", or from a spreadsheet as .xlsx or "CSV UTF-8".')


def read_text(path: Path) -> str:
    with within(path):
        return decoded(read_bytes(path))
