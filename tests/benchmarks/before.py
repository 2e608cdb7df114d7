"""Questions that play many variants, beside release 0.2.0 on its own examples and under the same rulings."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import row, seconds

import yarps_sim as ys

BOTH = ["--set", "rules.initiative_ties=sides"]
NOW = ["--set", "rules.party_target=random", "--set", 'rules.danger.deadly=["defeat>=10%","any_death>=25%"]']
HOUSE_RULES = (
    *("riposte", "cleave", "bleeding", "stun", "stances", "shields_break", "hero_point", "morale"),
    *("rolled_initiative", "ganging_up", "second_wind", "critical_on_maximum", "simultaneous_damage"),
    *("called_shot", "healing_potion", "outnumbering"),
)
QUESTIONS = {  # with how many times as fast each should be, or else its most seconds
    "fight ambush.toml": (1, None),
    "fight evening.toml": (1, None),
    "weights evening.toml": (3, None),
    "fight evening.toml --readings": (3, None),
    "adjust evening.toml --goal danger=easy": (3, None),
    "sweep evening.toml --vary encounters.Cellar.foes.Horror.hit_points=60..120:5": (3, None),
    **{
        question.format(name): (None, 1.5)
        for name in ("coven", "long-day", "yarps-evening")
        for question in ("weights {}.toml", "fight {}.toml --readings", "adjust {}.toml --goal any_down<=2%")
    },
    "playtest eldritch --variant rules.riposte=true": (3, None),
    "playtest eldritch " + " ".join(f"--variant rules.{name}=true" for name in HOUSE_RULES): (3, None),
    "prices eldritch": (3, None),
}


def before(source):
    """`source` is a checkout of 0.2.0."""
    ours = Path(ys.__file__).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        for example in source.glob("yarps_sim/games/*/examples/*.toml"):
            shutil.copy(example, folder)

        def timed(checkout, arguments):
            line = [sys.executable, "-P", "-m", "yarps_sim", *arguments]
            environment = os.environ | {"PYTHONPATH": str(checkout)}
            run = partial(subprocess.run, line, cwd=folder, env=environment, check=True, capture_output=True)
            return seconds(run, 1)

        for question, (times, most) in QUESTIONS.items():
            then, now = timed(source, [*question.split(), *BOTH]), timed(ours, [*question.split(), *BOTH, *NOW])
            name = f"`{question[:80]}`: {then:.1f} s then, {now:.1f} s now"
            if times:
                row(name, then / now, "× as fast", times)
            else:
                row(name, now, "s", most=most)
