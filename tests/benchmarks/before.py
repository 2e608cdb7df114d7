"""Questions beside release 0.3.0, on its own examples."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import row, seconds

import yarps_sim as ys

SAME_RULINGS = ["--set", "rules.party_plans=false"]
BALANCE = "balance eldritch --goal any_death<=+0% --goal build_shift<=5% --goal"
SEARCHES = {  # with how many times as fast each should be. They run in this order, and share one cache
    "tactics evening.toml": 2.5,
    "tactics coven.toml": 2.5,
    "fight evening.toml --readings": 1.8,
    "adjust evening.toml --goal danger=easy": 1.8,
    "suggest evening.toml --encounter Loft --goal danger=hard": 1.8,
    "weights evening.toml": 1.5,
    "playtest eldritch --variant rules.riposte=true": 1.4,
    "playtest eldritch --variant rules.cleave=true": 3,
    f"{BALANCE} rounds>=4,rounds<=5": 1,
    f"{BALANCE} rounds>=5,rounds<=6": 2,
    "sweep evening.toml --vary encounters.Cellar.foes.Horror.hit_points=60..120:5": 1,
    "prices eldritch": 1,
}
MOST_FOR_A_PLAN = 1.25  # times as long, for `fight`
TRIES, LONG = 3, 5  # a question that takes more seconds than that is asked once


def _timed(folder, checkout, arguments):
    line = [sys.executable, "-P", "-m", "yarps_sim", *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout), "YARPS_CACHE_DIR": str(Path(folder, "cache"))}
    return seconds(partial(subprocess.run, line, cwd=folder, env=environment, check=True, capture_output=True), 1)


def _then_and_now(folder, source, question, added):
    """In turns, so that a busy spell of the machine meets both."""
    tries = []
    for _ in range(TRIES):
        then = _timed(folder, source, question.split())
        tries.append((then, _timed(folder, Path(ys.__file__).parents[1], [*question.split(), *added])))
        if then > LONG:
            break
    then, now = map(min, zip(*tries, strict=True))
    return f"`{question[:90]}`: {then:.2f} s then, {now:.2f} s now", then / now


def before(source):
    """`source` is a checkout of 0.3.0."""
    for package in (source / "yarps_sim", Path(ys.__file__).parent):
        compileall.compile_dir(package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        examples = sorted(source.glob("yarps_sim/games/*/examples/*.toml"))
        for example in examples:
            shutil.copy(example, folder)
        for example in (one for one in examples if not one.stem.endswith("-party")):
            name, speed = _then_and_now(folder, source, f"fight {example.name}", [])
            row(name, 1 / speed, "× as long", most=MOST_FOR_A_PLAN)
        for question, times in SEARCHES.items():
            row(*_then_and_now(folder, source, question, SAME_RULINGS), "× as fast", times)
