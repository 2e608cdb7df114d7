"""How earlier releases played the games, so that their reports can be rerun."""

import tomllib
from pathlib import Path

PLAYED_BEFORE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
