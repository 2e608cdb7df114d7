"""Remembering slow work that no variant or goal bears on, in this process and in the user's cache folder."""

import hashlib
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from yarps_sim.base.fingerprint import build
from yarps_sim.sampling import work_limit
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.ruleset import Ruleset

MOST_KEPT = 200  # in either place; the oldest go first
in_this_process: dict[str, str] = {}


def cache_folder() -> Path:
    return Path(os.environ.get("YARPS_CACHE_DIR") or user_cache_path("yarps-sim"))


def _digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _is_all_in_the_build(rules: Ruleset) -> bool:
    """A user's Python, such as a house rule or a game, can change with no change in any key."""
    game = rules.game
    functions = [hooked.function for rule in game.book.rules.values() for hooked in rule.functions]
    return all(str(code.__module__).startswith("yarps_sim.") for code in (type(game), type(game.maker), *functions))


def _read(key: str) -> str | None:
    """A file starts with a digest of its key and its text, so that a damaged one is passed over."""
    with suppress(OSError, ValueError):
        check, _, text = (cache_folder() / f"{key}.tuning").read_text(encoding="ascii").partition(" ")
        return text if check == _digest(key, text) else None
    return None


def _write(key: str, text: str) -> None:
    with suppress(OSError):
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{key}.tuning").write_text(f"{_digest(key, text)} {text}", encoding="ascii")
        for file in sorted(folder.glob(f"{'[0-9a-f]' * len(key)}.tuning"), key=os.path.getmtime)[:-MOST_KEPT]:
            file.unlink()


def recalled(work: Work, rules: Ruleset, about: object, work_out: Callable[[], object]) -> Any:
    """What `work_out` gives, as it comes back from JSON. `about` is all that it depends on, but for the seed.

    Checking a report takes nothing on trust, and must count the same work on every machine.
    """
    if work_limit.in_force.get() or not _is_all_in_the_build(rules):
        return json.loads(json.dumps(work_out()))
    key = _digest(build(), sys.version, np.__version__, repr((work.seed, about)))
    text = in_this_process.get(key) or _read(key)
    if text is None:
        text = json.dumps(work_out())
        _write(key, text)
    in_this_process[key] = text
    for old in list(in_this_process)[:-MOST_KEPT]:
        del in_this_process[old]
    return json.loads(text)
