"""Each Python function on a small input and a larger one, the first time in a process and again."""

import subprocess
import sys
import tempfile

ORCS = '{"foes.Orc.count": range(1, 11)}'
CALLS = [  # with `ys.` before each
    ('load("duel").schedule', 'load("evening").schedule'),
    ('fight("ambush").to_dict()', 'fight("ambush", runs=1_000_000).to_dict()'),
    ('sheet("duel").to_dict()', 'sheet("evening").to_dict()'),
    ('replay("duel", 0).events', 'replay("evening", worst=True).events'),
    ('adjust("ambush", "any_down<=5%")', 'adjust("evening", "danger=easy")'),
    (f'sweep("orcs", {ORCS})', 'sweep("orcs", {"foes.Orc.count": range(1, 11), "foes.Orc.hit_points": range(11, 21)})'),
    (f'tune("orcs", {ORCS}, "defeat<=5%")', 'tune("orcs", {"foes.Orc.count": range(1, 101)}, "defeat<=5%")'),
    ('records("ambush", runs=10_000).attacks', 'records("ambush", runs=100_000).attacks'),
    ('card("ambush").html', 'card("evening").html'),
    (
        'compare("ambush", {"a": {"foes.Orc.count": 6}})',
        'compare("ambush", {str(n): {"foes.Orc.count": n} for n in range(6, 16)})',
    ),
    (
        'playtest("eldritch", {"a": {"rules.riposte": True}}, fights=12)',
        'playtest("eldritch", {"a": {"rules.riposte": True}}, fights=120)',
    ),
    ('tactics("ambush")', 'tactics("evening")'),
    ('suggest("yarps-party", "danger=hard")', 'suggest("eldritch-party", "danger=hard")'),
    ('balance("yarps", fights=12, runs=200)', 'balance("yarps", goal=["rounds>=+1", "party>=-3%"])'),
    ('weights("mirror")', 'weights("ambush")'),
    ('builds("yarps", 20)', 'builds("yarps", 50)'),
    ('prices("yarps", matchups=300)', 'prices("yarps", matchups=3000)'),
    ('report("duel", "duel.html", force=True)', 'report("evening", "evening.html", force=True)'),
    ('verify("duel.html")', 'verify("evening.html")'),
    ('roll("10d6").mean', 'roll("100d60").mean'),
    ('check("Good", "Difficult").success', "check([3] * 1_000_000, [4] * 1_000_000).success"),
    ('train("Fair", "Good").to_dict()', 'train("Terrible", "Superb").to_dict()'),
    ('table("yarps").to_dict()', 'table("eldritch").to_dict()'),
    ('rules("yarps").to_dict()', 'rules("eldritch").to_dict()'),
    ('traits("yarps").to_dict()', 'traits("eldritch").to_dict()'),
    ('examples("duel")', "examples()"),
]
TWICE = """
import time
import yarps_sim as ys
for _ in range(2):
    start = time.perf_counter()
    ys.{}
    print(time.perf_counter() - start)
"""


def functions():
    """The first time includes importing what the function needs. They may use every core."""
    print("\n| Python | Seconds, cold | Warm |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for call in (call for pair in CALLS for call in pair):
            times = subprocess.check_output([sys.executable, "-c", TWICE.format(call)], cwd=folder, text=True)
            cold, warm = map(float, times.split())
            print(f"| `{call}` | {cold:.2f} | {warm:.3f} |", flush=True)
