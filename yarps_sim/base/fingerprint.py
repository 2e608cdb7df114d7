"""Telling two copies of the program apart, which a version number does not between releases."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


@cache
def build() -> str:
    """A digest of all that decides a figure or its wording. Line endings do not count."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.glob("games/**/*.toml"), *PACKAGE.glob("reporting/templates/report.*")]
    texts = sorted(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
