"""Writing files whole or not at all."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from yarps_sim.base.errors import InputError, RunError


def check_free(path: Path, overwrite: bool) -> None:
    """Refuse a path that cannot be written. Call it before long work too, so that a bad name loses nothing."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give another name.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists.", syntax="Choose another name, or replace it with --force.")


def write_files(files: Mapping[Path, bytes | Callable[[Path], None]], overwrite: bool = False) -> None:
    """Each file is written beside its place first, and none is moved in until all are whole.

    A link stays a link, and a file that is replaced keeps its permissions.
    Content that is too large for memory is given as a function, which writes it to the path that it is handed.
    """
    for path in files:
        check_free(path, overwrite)
    places = {path: Path(os.path.realpath(path)) for path in files}
    drafts = {path: places[path].with_name(f".{os.getpid()}-{i}.part") for i, path in enumerate(files)}
    try:
        for path, draft in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                draft.touch(0o600)  # it may be private
            content = files[path]
            if callable(content):
                content(draft)
            else:
                draft.write_bytes(content)
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(places[path])
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            if os.path.exists(draft):
                draft.unlink()
