"""Speed and memory against their targets, side by side in one run. See docs/speed.md."""

import argparse
import compileall
import importlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import baselines
import numpy as np
from before import before
from functions import functions
from page import page
from planning import planning
from refusals import refusals
from running import running
from timing import row, seconds
from workloads import HEROES, OGRE, ORC, WORKLOADS, each, eldritch, fighter, hero, yarps

import yarps_sim as ys

DUEL, PARTY = WORKLOADS["eldritch-duel"], WORKLOADS["eldritch-party"]
RUNS = dict(zip(WORKLOADS, (4_000_000, 1_000_000, 1_000_000, 800_000, 100_000, 20_000_000, 4_000_000), strict=True))
TARGETS = dict(zip(WORKLOADS, (3.6, 2, 2, 1.5, 0.5, 3, 2), strict=True))
OTHERS = {
    "another duel": (
        eldritch({"A": hero("D10+D6+1", (14, 10, 6, 10), 16, "D6")}, {"B": {**OGRE, "hit_points": 50}}),
        4_000_000,
        3,
    ),
    "three against eight": (
        eldritch(
            dict(list(HEROES.items())[1:]), {"Goblin": {"attack": "D8+1", "hit_points": 12, "armour": "D4", "count": 8}}
        ),
        1_000_000,
        2,
    ),
    "thirty against fifty who pick the weakest": (
        eldritch(
            each(dict(list(HEROES.items())[:3]), count=10),
            {"Goblin": {"attack": "D8+1", "hit_points": 12, "armour": "D4", "count": 50, "target": "weakest"}},
        ),
        100_000,
        0.6,
    ),
    "thirty against fifty at random": (
        eldritch(
            {"Guard": hero("D8+D6", (12, 8, 6, 8), 14, "D6", count=30)},
            {"Goblin": {"attack": "D8+1", "hit_points": 12, "armour": "D4", "count": 50}},
        ),
        100_000,
        0.6,
    ),
    "five against five in YARPS": (
        yarps({"A": fighter("Good", "small", "full", 2, count=5)}, {"B": fighter("Good", "sword", "heavy", count=5)}),
        3_000_000,
        2,
    ),
}
SHARED = Path(__file__).parents[3] / "shared"  # beside the repository; what needs it is left out without it
BOSS = SHARED / "samples" / "boss.toml"
EVERYDAY = [
    *(f"fight {name}" for name in ("duel", "swordsman", "bandits", "ambush", "coven", "long-day", "evening")),
    "fight ferry",
    "fight boss.toml",
    "fight ambush --readings",
    "fight coven --readings",
    *(f"fight {name} --readings" for name in ("long-day", "yarps-evening", "evening")),
    *(f"weights {name}" for name in ("long-day", "yarps-evening", "coven", "evening")),
    "card evening -o card.html --force",
    "replay evening --worst",
    "replay ambush --worst",
    "card ambush -o card.html --force",
    "records ambush --runs 10000 -o fights.csv --force",
    "roll 4d6kh3",
    "check Good Difficult",
    "traits eldritch",
    "compare ambush --variant rules.armour_wear=1",
    "sweep orcs --vary foes.Orc.count=2..8",
    "tune orcs --vary foes.Orc.count=1..12 --goal defeat<=5%",
    "weights mirror",
    "weights ambush",
    "builds yarps --budget 50",
]
COMMANDS = dict.fromkeys(EVERYDAY, 1.5) | {
    "fight abbey": 2,
    "tactics ambush": 2,
    "tactics coven": 2,
    "tactics evening": 10,
    "suggest eldritch-party --goal danger=hard": 3,
    "suggest yarps-party --goal danger=hard": 3,
    "suggest evening --encounter Loft --goal danger=hard": 3,
    "suggest many.toml --goal danger=hard": 10,
    "rate eldritch-party": 20,
    "rate yarps-party": 20,
    "balance eldritch --goal rounds>=4,rounds<=5 --goal any_death<=+0% --goal build_shift<=5%": 30,
    "balance yarps --goal rounds>=+1 --goal any_down<=+0% --goal party>=-3%": 10,
    "builds yarps --budget 30 --variant rules.hits_to_down=3": 3,
    "adjust boss.toml --goal any_down<=0.05%": 5,
    "adjust evening --goal danger=easy": 5,
    "playtest eldritch --variant rules.riposte=true": 15,
    "prices eldritch": 30,
    "report ambush -o a.html --force": 3,
    "verify a.html": 3,
    "fight ambush --set party.*.count=6 --set foes.Orc.count=50": 3,
    "fight orcs --set foes.Orc.count=496": 3,
    "fight roster.toml": 3,
    "fight motley.toml": 3,
    "roll 1000d1000": 3,
}


def rate(scenario, runs, workers=1, repeats=3):
    scenario = ys.load(scenario).set({"rules.party_plans": False})  # as the C loop plays
    ys.fight(scenario, runs=2000, workers=workers)
    return runs / seconds(lambda: ys.fight(scenario, runs=runs, workers=workers), repeats)


def c_rate(scenario, runs, repeats=3):
    if not (OPTIONS.yardstick / "yardstick.py").exists():
        return None
    sys.path.append(str(OPTIONS.yardstick))
    run = importlib.import_module("yardstick").run
    return max(run(scenario, runs // 2)["fights_per_second"] for _ in range(repeats))


def peak_megabytes(call):
    code = f"import yarps_sim as ys; {call}; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(subprocess.check_output([sys.executable, "-c", code])) / 1024


def engine():
    for name, (scenario, runs, target) in (
        {n: (WORKLOADS[n], RUNS[n], TARGETS[n]) for n in WORKLOADS} | OTHERS
    ).items():
        # In turns, so that a busy spell of the machine meets both.
        tries = [(rate(scenario, runs, repeats=1), c_rate(scenario, runs, 1) or 0) for _ in range(5)]
        ours, theirs = map(max, zip(*tries, strict=True))
        if theirs:
            row(f"{name}: {ours:,.0f} fights a second", ours / theirs, "× the C loop", target)
        else:
            row(name, ours, "fights a second")


def scaling():
    rate(PARTY, 2_000_000, 2, 1)
    row("two cores, on a long run", rate(PARTY, 10_000_000, 2, 1) / rate(PARTY, 5_000_000, 1, 1), "× one", 1.7)
    small, large = (
        ys.load(PARTY).set({"party.*.count": n, "foes.Orc.count": 5 * n, "foes.Ogre.count": n}) for n in (1, 10)
    )
    huge = small.set({"party.*.count": 50, "foes.Orc.count": 250, "foes.Ogre.count": 50})
    tenth = huge.set({"party.*.count": 5, "foes.Orc.count": 25, "foes.Ogre.count": 5})
    row("100 combatants against 10", rate(small, 500_000) / rate(large, 60_000, repeats=1), "× the cost", most=12)
    row(
        "500 combatants against 50",
        rate(tenth, 100_000, repeats=1) / rate(huge, 15_000, repeats=1),
        "× the cost",
        most=12,
    )
    short, long = (
        ys.load(DUEL).set({"party.*.toughness": 30_000, "foes.*.toughness": 30_000, "rules.max_rounds": n})
        for n in (10, 100)
    )
    row("100 rounds against 10", rate(short, 1_000_000) / rate(long, 200_000), "× the cost", most=12)
    war = {name: {"foes": {"Orc": {**ORC, "count": 100}}} for name in "ABC"}
    held = {name: (WORKLOADS[name], 5 * RUNS[name]) for name in ("eldritch-duel", "eldritch-horde", "yarps-duel")}
    held["a series of 500"] = {"system": "eldritch", "party": each(HEROES, count=100), "encounters": war}, 20_000
    for name, (scenario, runs) in held.items():
        row(f"memory, {name}", peak_megabytes(f"ys.fight({scenario}, runs={runs}, workers=1)"), "MB", most=300)


def turns_a_second(day):
    """A turn is counted for each who stands as a round ends."""
    rounds = ys.records(day, runs=2000, workers=1).to_frame("rounds")
    return rate(day, 200_000, repeats=2) * (rounds.party_standing.sum() + rounds.foes_standing.sum()) / 2000


def batches():
    long_run = rate(PARTY, 2_000_000)
    grids = {
        40: {"party.Dwarf.toughness": range(5, 45)},
        1000: {"party.Dwarf.toughness": range(5, 45), "foes.Ogre.hit_points": range(30, 55)},
    }
    for count, grid in grids.items():
        took = seconds(lambda grid=grid: ys.sweep(PARTY, grid, runs=2000, workers=1), 2)
        row(f"{count} variants of 2,000 runs", count * 2000 / took / long_run, "× one long run", 0.5)
    sweep = 'ys.sweep("evening", {"foes.Horror.hit_points": range(50, 150), "party.Mira.toughness": range(8, 18)}'
    row("memory, 1,000 variants of `evening`", peak_megabytes(f"{sweep}, runs=2000, workers=1)"), "MB", most=300)


def features():
    @ys.house_rule("eldritch", "threat", rolls={"extra": "D6"})
    def last_stand(threat, attacker, rolls, *, below=5):
        return threat + rolls.extra * (attacker.toughness < below)

    def rounds_a_second(scenario, runs=400_000):
        return rate(scenario, runs, repeats=2) * ys.fight(scenario, runs=5_000).rounds.mean.value

    plain, source = ys.load(PARTY), {"abilities": ["Arcanum D8 > Mystic D6"]}
    casters = plain.set(
        {"party.Dwarf": source | {"spells": "restore, fortify"}, "party.Archer": source | {"spells": "curse, harm"}}
    )
    easier = {"Orc": {**ORC, "count": 3}, "Ogre": OGRE}
    series = {"system": "eldritch", "party": HEROES, "encounters": {name: {"foes": easier} for name in "ABC"}}
    as_data = {"settings": {"extra": "D6"}, "attack": "if me.toughness < 5: threat += extra"}
    traits = {"party.Dwarf.traits": ["riposte"], "foes.Ogre.traits": ["regeneration"]}
    others = {"party.Brawler.traits": ["cleave"], "foes.Ogre.traits": ["poison"]}
    hooked = plain.set({"rules.last_stand": True})
    horde = ys.load(WORKLOADS["eldritch-horde"])
    pairs = {
        "riposte on one and regeneration on another": (plain.set(traits), plain, 0.7),
        "cleave on one and poison on another": (plain.set(others), plain, 0.7),
        "two casters": (casters, plain, 1 / 3),
        "a three-fight series": (series, eldritch(HEROES, easier), 1 / 3),
        "a Python house rule": (hooked, plain, 1 / 3),
        "a horde with riposte and regeneration": (horde.set(traits), horde, 0.5),
        "a horde with ten casters": (horde.set({"party.Archer": source | {"spells": "curse, harm"}}), horde, 0.5),
    }
    for name, (changed, without, target) in pairs.items():
        runs = 30_000 if without is horde else 400_000
        row(name, rounds_a_second(changed, runs) / rounds_a_second(without, runs), "× without, a round", target)
    written = plain.set({"traits.desperate": as_data, "rules.desperate": True})
    row("that house rule as a trait", rounds_a_second(written) / rounds_a_second(hooked), "× in Python", 1)
    if BOSS.exists():  # both have ten combatants
        row("the boss fight's turns", rounds_a_second(BOSS) / rounds_a_second(plain), "× the party's", 1 / 3)
    row("the turns of `abbey`", turns_a_second("abbey") / turns_a_second("evening"), "× those of `evening`", 0.5)
    branching = turns_a_second("tithe-barn") / turns_a_second("evening")
    row("the turns of `tithe-barn`, which branches", branching, "× those of `evening`", 0.8)
    for frame in ("fights", "combatants"):
        took = seconds(lambda frame=frame: ys.records(PARTY, runs=1_000_000, workers=1).to_frame(frame), 2)
        row(f"records of {frame}", 1_000_000 / took / rate(PARTY, 1_000_000), "× `fight`", 0.5)


def cold(setup, work):
    """In a new process, after one unrelated call has loaded the code."""
    code = f"import time\n{setup}\nstart = time.perf_counter()\n{work}\nprint(time.perf_counter() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))


def dice():
    rng, size, chain = np.random.default_rng(1), 10_000_000, ys.roll("2D4+D8+3")
    plain = seconds(lambda: rng.integers(1, 5, size) + rng.integers(1, 5, size) + rng.integers(1, 9, size) + 3)
    row("sampling a chain", plain / seconds(lambda: chain.sample(size, rng=1)), "× summed `integers`", 4)
    plain = seconds(lambda: (rng.integers(1, 11, size) <= 7).mean())
    row(
        "simulated YARPS checks",
        plain / seconds(lambda: ys.check("Good", "Difficult", runs=size, workers=1)),
        "× plain numpy",
        2,
    )
    explode = "icepool.highest(d(12).explode(depth=14), d(6).explode(depth=20))"
    spread = {
        "12d6": "12 @ d(6)",
        "100d20": "100 @ d(20)",
        "10d10kh5": "d(10).highest(10, 5)",
        "{d12!,d6!}kh1": explode,
        "4d6kh3": "d(6).highest(4, 3)",
        "20d10>7": "20 @ (d(10) >= 7)",
    }
    for text, theirs in spread.items():
        ours = cold("import yarps_sim as ys; ys.roll('2d3+3d2kh2+d3!').mean", f"ys.roll({text!r}).mean")
        other = cold(
            "import icepool; from icepool import d; (2 @ d(3) + d(2).highest(3, 2) + d(3).explode()).mean()",
            f"({theirs}).mean()",
        )
        row(f"exact `{text}`: {1000 * ours:.2f} ms", other / ours, "× icepool", 2)
    exact = cold("import yarps_sim as ys; ys.fight('swordsman', exact=True)", f"ys.fight({DUEL}, exact=True)")
    start, wins = time.perf_counter(), baselines.icepool_duel()
    row(f"an exact Eldritch duel: {1000 * exact:.0f} ms", (time.perf_counter() - start) / exact, "× icepool", 100)
    assert abs(wins - ys.fight(DUEL, exact=True).outcomes["party"].value) < 1e-9
    ours = rate(DUEL, 2_000_000)
    for name, baseline, runs in (
        ("plain Python", baselines.plain_python, 20_000),
        ("everyday numpy", baselines.everyday_numpy, 200_000),
    ):
        assert abs(baseline(runs) - wins) < 0.02
        row(
            "the simulated duel",
            ours * seconds(lambda baseline=baseline, runs=runs: baseline(runs)) / runs,
            f"× {name}",
        )
    if OPTIONS.d20:
        code = "import d20, timeit; print(timeit.timeit(lambda: d20.roll('2d4+1d8+3').total, number=20000) / 20000)"
        one = float(subprocess.check_output([OPTIONS.d20, "-c", code]))
        row("sampling a chain", one * size / seconds(lambda: chain.sample(size, rng=1)), "× d20")


def analyses():
    per_million = 1e6 / theirs if (theirs := c_rate(PARTY, 1_000_000)) else 0
    variants = {"mail": {"party.Dwarf.armour": "D10"}, "tough": {"party.Dwarf.toughness": 19}}
    timed = {
        "compare two variants to ±0.1": (lambda: ys.compare(PARTY, variants, precision="0.1%"), 3),
        "tune over 1..40 orcs": (lambda: ys.tune(PARTY, {"foes.Orc.count": range(1, 41)}, "defeat<=5%"), 3),
        "builds yarps --budget 50": (lambda: ys.builds("yarps", 50), 60),
        "builds eldritch --budget 60": (lambda: ys.builds("eldritch", 60), 60),
    }
    for name, (action, millions) in timed.items():
        row(name, seconds(action, 1), "s", most=millions * per_million)
    grid = {"party.Dwarf.toughness": range(5, 45), "foes.Swordsman.weaponry": range(1, 26)}
    swept = 1e7 / seconds(lambda: ys.sweep(DUEL, grid, runs=10_000, workers=2), 2)
    row("a sweep of 1,000 cells of 10,000 duels", swept / rate(DUEL, 40_000_000, 2, 2), "× one long run", 0.25)


def commands():
    compileall.compile_dir(Path(ys.__file__).parent, quiet=1)  # as pip does on installing
    with tempfile.TemporaryDirectory() as folder:
        rows = "".join(f"Beast {n},2D6+{n % 7},{10 + n % 40},hide\n" for n in range(5000))
        Path(folder, "big.csv").write_text(f"name,attack,hit_points,armour\n{rows}")
        Path(folder, "roster.toml").write_text(
            'include = ["eldritch-party"]\nrosters = ["big.csv"]\nfoes."Beast 4321".count = 4'
        )
        rows = "".join(f"Beast {n},{1 + n % 3}D{4 + 2 * (n % 4)}+{n % 5},{5 + n % 70},hide\n" for n in range(2000))
        Path(folder, "many.csv").write_text(f"name,attack,hit_points,armour\n{rows}")
        Path(folder, "many.toml").write_text('include = ["eldritch-party"]\nrosters = ["many.csv"]')
        motley = [
            f'{side}."{trait} {n}" = {{ attack = "2D6+{n % 5}", hit_points = {10 + n}, traits = "{trait}" }}'
            for side in ("party", "foes")
            for trait in ("cleave", "regeneration", "poison", "riposte")
            for n in range(12)
        ]
        Path(folder, "motley.toml").write_text("\n".join(['system = "eldritch"', *motley]))
        if BOSS.exists():
            shutil.copy(BOSS, folder)
        for command, most in COMMANDS.items():
            if BOSS.name in command and not BOSS.exists():
                continue
            line = [sys.executable, "-m", "yarps_sim", *command.split()]
            took = seconds(
                lambda line=line: subprocess.run(line, cwd=folder, check=True, capture_output=True), 1 + (most < 10)
            )
            row(f"`yarps {command}`", took, "s", most=most)
    result = ys.fight("ambush")
    row(
        "every frame of a fight, warm",
        1000 * seconds(lambda: [result.to_frame(name) for name in result.tables()]),
        "ms",
    )


def release():
    if OPTIONS.before:
        before(OPTIONS.before)


if __name__ == "__main__":
    every = (
        engine,
        scaling,
        batches,
        planning,
        features,
        dice,
        analyses,
        commands,
        release,
        functions,
        page,
        running,
        refusals,
    )
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--yardstick", type=Path, default=SHARED / "yardstick", help="the C loop's folder")
    parser.add_argument("--before", type=Path, help="a checkout of release 0.3.0, for the part `release`")
    parser.add_argument("--d20", help="a Python that has d20, whose parser cannot be installed beside ours")
    OPTIONS = parser.parse_args()
    for name in OPTIONS.parts or parts:
        if parts[name] not in (page, running, functions):  # these have columns of their own
            print(f"\n| {name.title()} | Measured | Target |\n|---|---|---|")
        parts[name]()
