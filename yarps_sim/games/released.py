"""How earlier releases played the games, so that their reports can be rerun."""

import tomllib
from pathlib import Path

PLAYED_BEFORE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

# The release that mended it, a pattern for the inputs that were misread, and what has changed.
MISREAD = (
    ("0.2.0", r"\barcana\W{1,6}d?\d", "Arcana used to do nothing, and is now read as Arcanum"),
    ("0.3.0", r"\bexplode\W{1,8}(false\W{1,6})?true", "explode = true used to mean masteries, and now means all dice"),
)
