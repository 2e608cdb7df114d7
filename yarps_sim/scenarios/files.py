"""Reading scenario files and what they include."""

import io
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, find, nearest
from yarps_sim.games.game import example_folders
from yarps_sim.games.model import known_keys

KEYS = (
    *("system", "title", "description", "include", "rosters", "bestiary"),
    *("rules", "party", "foes", "surprised", "retreat", "encounters"),
    *("traits", "distance", "notes"),
)
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")  # the last three get the advice to save as .xlsx
TOO_DEEP = f"this is nested too deeply: tables and lists are limited to {limits.NESTING} levels."
TOO_LARGE = "a number is far too large."
# Each may be left open, so that a search never starts again.
TEXT_OR_COMMENT = re.compile(
    r'''"""(?:\\.?+|[^\\])*?(?:"{3,5}|\Z)|"(?:\\.?|[^"\\\n])*+"?|''' r"""'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)


def bundled(suffix: str) -> dict[str, Path]:
    paths = [path for folder in example_folders().values() for path in folder.glob(f"*{suffix}")]
    return {path.stem: path for path in sorted(paths, key=lambda path: path.name)}


def source_name(path: Path) -> str:
    """How messages and reports name a file: a bundled one by its name alone."""
    return path.stem if path.parent in example_folders().values() else str(path)


def failure(source: object, problem: str) -> InputError:
    error = InputError(problem)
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
    """Says in which file, or which part of one, an error raised inside happened."""
    try:
        yield
    except InputError as error:
        error.source = ", ".join(filter(None, (str(source), error.source)))
        raise


def check_file_size(data: bytes) -> None:
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"a file is limited to {limits.FILE_BYTES // 10**6} MB. Split it, or cut it down.")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from None
    check_file_size(data)
    return data


def decoded(data: bytes) -> str:
    """UTF-16 may pass for UTF-8, but for its zero bytes."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    raise InputError('is not UTF-8 text. Save it again as "UTF-8", or from a spreadsheet as .xlsx or "CSV UTF-8".')


def read_text(path: Path) -> str:
    with within(path):
        return decoded(read_bytes(path))


def items_in(value: object) -> Iterable[object]:
    """Of a table or a list. Anything else has none."""
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def check_depth(value: object, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, int) and value.bit_length() > 200:
        raise InputError(TOO_LARGE)
    for item in items_in(value):
        check_depth(item, depth + 1)


def _has_deep_key(text: str) -> bool:
    """tomllib takes time and memory by the square of a key's depth. Dots in texts and comments do not count."""
    return any(piece.count(".") > 200 for piece in re.split(r"[=,\n]", TEXT_OR_COMMENT.sub("", text)))


def _not_toml(text: str, error: tomllib.TOMLDecodeError) -> str:
    lines, number = text.split("\n"), str(error).rpartition("at line ")[2].partition(",")[0]
    line = lines[int(number) - 1].strip() if number.isdigit() and int(number) <= len(lines) else ""
    unquoted = re.search(r"\w \w|[^\x00-\x7f]", re.sub(r"\".*?\"|'.*?'|[=#].*", "", line))
    if any(word in str(error) for word in ("overwrite", "twice")) and not unquoted:
        hint = "The same name is given twice."
    else:
        hint = (
            'Text needs straight quotes, as in line = "back", '
            'and so does a name with a space or an accent, as in [foes."Orc chief"].'
        )
    return f"not valid TOML: {error}.\n  {line[:100]}\n{hint}"


def parse_toml(text: str, source: object) -> Table:
    with within(source):
        if _has_deep_key(text):
            raise InputError(TOO_DEEP)
        try:
            table = tomllib.loads(text.replace("\xa0", " "))  # as copied from a web page
        except tomllib.TOMLDecodeError as error:
            raise InputError(_not_toml(text, error)) from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError:  # Python reads no integer of thousands of digits
            raise InputError(TOO_LARGE) from None
        check_depth(table)
    return table


@dataclass(frozen=True)
class Layer:
    """One file's own keys, or changes made in Python or on the command line."""

    source: str
    table: Table
    folder: Path | None


@dataclass
class _Reader:
    layers: list[Layer] = field(default_factory=list)
    opened: int = 0

    def file(self, path: Path, includers: tuple[Path, ...]) -> None:
        self.opened += 1
        if path.suffix.lower() in (".csv", *WORKBOOKS):
            raise failure(path, f'this is a roster. Name it in a scenario: rosters = ["{path.name}"].')
        if path.resolve() in includers:
            circle = " > ".join(link.name for link in (*includers, path))
            raise failure(path, f"files include each other: {circle}. Remove one of these includes.")
        if self.opened > limits.FILES:
            raise failure(path, f"a scenario is limited to {limits.FILES} files.")
        source = source_name(path)
        self.table(Layer(source, parse_toml(read_text(path), path), path.parent), (*includers, path.resolve()))

    def table(self, layer: Layer, includers: tuple[Path, ...]) -> None:
        try:
            table = known_keys(layer.table, KEYS)
            names = table.pop("include", [])
            for name in names if isinstance(names, list) else [names]:
                self.file(locate(name, layer.folder), includers)
        except InputError as error:
            error.source = error.source or layer.source
            raise
        self.layers.append(Layer(layer.source, table, layer.folder))


def read_layers(source: object, folder: Path | None, name: str = "") -> list[Layer]:
    """A file, an example or a dict, after all that it includes."""
    reader = _Reader()
    if isinstance(source, dict):
        check_depth(source)
        reader.table(Layer(name, source, folder), ())
    else:
        reader.file(locate(source, folder), ())
    return reader.layers
