"""Writing files whole or not at all, and never at the cost of a file that the question read."""

import os
import shutil
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import Table, get

WAS_READ = "the question reads this file, and the answer would lose what it says."
ANOTHER_NAME = "Write to another file. Not even --force replaces this one."


@dataclass
class _Files:
    read: set[Path] = field(default_factory=set)
    to_write: set[Path] = field(default_factory=set)


_of_question: ContextVar[_Files | None] = ContextVar("files", default=None)


def place_of(path: Path) -> Path:
    """Where a path leads, through links and `..`."""
    return Path(os.path.realpath(path))


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether it is a file that exists, and one of the others by any name."""
    place = place_of(path)
    return os.path.exists(place) and any(os.path.exists(other) and place.samefile(other) for other in others)


@contextmanager
def guarding(read: Iterable[Path] = ()) -> Iterator[set[Path]]:
    """For one question. Gives the files that it has read, starting with `read`, and keeps them from being replaced."""
    files = _of_question.get() or _Files()
    files.read.update(map(place_of, read))
    token = _of_question.set(files)
    try:
        yield files.read
    finally:
        _of_question.reset(token)


def note_read(path: Path) -> None:
    """Refuses a file that is to be replaced, since a question reads before it works."""
    if files := _of_question.get():
        files.read.add(place_of(path))
        if is_among(path, files.to_write):
            raise InputError(WAS_READ, syntax=ANOTHER_NAME)


def _has_every_key(new: Table, old: Table) -> bool:
    for key, before in old.items():
        after = get(new, key)
        if after is None or (
            isinstance(before, dict) and isinstance(after, dict) and not _has_every_key(after, before)
        ):
            return False
    return True


def _keeps_all(content: object, path: Path) -> bool:
    """Whether both are TOML, and the new one still sets all that the old one set. Rules need not name their game."""
    if not isinstance(content, bytes):
        return False
    try:
        new, old = (tomllib.loads(data.decode("utf-8-sig")) for data in (content, place_of(path).read_bytes()))
    except ValueError:
        return False
    return _has_every_key({"system": "", **new}, old)


def _check_unread(path: Path, content: object = None) -> None:
    files = _of_question.get()
    if files and is_among(path, files.read) and not _keeps_all(content, path):
        raise InputError(f"{path}: {WAS_READ}", syntax=ANOTHER_NAME)


def check_writable(path: Path, overwrite: bool) -> None:
    place = place_of(path)
    if place.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if any(name.exists() and not name.is_file() for name in (path, place)):
        raise InputError(f"{path} is not an ordinary file. Give another name.")
    if (os.path.lexists(path) or place.exists()) and not overwrite:
        raise InputError(f"{path} already exists.", syntax="Choose another name, or replace it with --force.")


def check_free(path: Path, overwrite: bool) -> None:
    """Call it before long work, so that a bad name loses nothing. The question may not read that file from then on."""
    _check_unread(path)
    check_writable(path, overwrite)
    if files := _of_question.get():
        files.to_write.add(place_of(path))


def write_files(files: Mapping[Path, bytes | Callable[[Path], None]], overwrite: bool = False) -> None:
    """Each file is written beside its place first, and none is moved in until all are whole.

    A link stays a link, and a file that is replaced keeps its permissions.
    Content that is too large for memory is given as a function, which writes it to the path that it is handed.
    """
    for path, content in files.items():
        _check_unread(path, content)
        check_writable(path, overwrite)
    places = {path: place_of(path) for path in files}
    drafts = {path: places[path].with_name(f".{os.getpid()}-{i}.part") for i, path in enumerate(files)}
    try:
        for path, draft in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            if places[path].exists():
                draft.touch(0o600)  # it may be private
            content = files[path]
            if callable(content):
                content(draft)
            else:
                draft.write_bytes(content)
            if places[path].exists():
                shutil.copymode(places[path], draft)
        for path, draft in drafts.items():
            draft.replace(places[path])
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            if os.path.exists(draft):
                draft.unlink()
