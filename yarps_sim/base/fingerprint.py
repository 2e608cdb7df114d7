"""Telling two copies of the program apart, which a version number does not between releases."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
NOT_THE_PROGRAM = (".pyc", ".ipynb")  # Python writes the one, and only the wheel holds the other


def digest(folder: Path) -> str:
    """A digest of what the files hold, wherever they lie. Line endings and hidden files do not count."""
    files = [file for file in folder.rglob("[!.]*") if file.is_file() and file.suffix not in NOT_THE_PROGRAM]
    contents = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


@cache
def build() -> str:
    """A digest of the whole package, so that nothing that decides a figure or its wording is left out."""
    return digest(PACKAGE)
