"""Generated fights with three kinds of foe, and how far the plan of `tactics` falls short of the best kill order.

Run it with a number of fights for each game, to measure that at the usual runs.
"""

import random
import sys
from itertools import permutations
from statistics import fmean

import yarps_sim as ys

KINDS = ("Ape", "Boar", "Cur")
ONLY_TARGETS = ["*.line", "*.guards"]


def _eldritch_foe(rng):
    attack = rng.choice(["D6", "D8+1", "2D6", "2D6+2", "2D8+1", "2D10"])
    return {"attack": attack, "hit_points": rng.randint(6, 40), "armour": rng.choice(["none", "hide", "leather"])}


def _yarps_foe(rng):
    skill, armour = rng.choice(["Mediocre", "Fair", "Good", "Great"]), rng.choice(["none", "light", "full"])
    return {"combat_skill": skill, "weapon": "spear", "armour": armour, "hits_to_down": rng.choice([1, 1, 2, 3])}


def open_fight(system, seed):
    """A fight that the party loses from 10% to 90% of the time, so that play can matter."""
    rng, foe = random.Random(f"{system} {seed}"), {"eldritch": _eldritch_foe, "yarps": _yarps_foe}[system]
    while True:
        foes = {name: foe(rng) | {"count": rng.randint(1, 4)} for name in KINDS}
        scenario = ys.load({"include": [f"{system}-party"], "foes": foes})
        if 0.1 < ys.fight(scenario, runs=200, workers=1).defeat.value < 0.9:
            return scenario


def harm(result):
    """The ranking's weighted harm, in points of defeat."""
    return 100 * (result.defeat.value + 0.4 * result.any_death.value + 0.04 * result.any_down.value)


def shortfall(scenario, judged_by, **options):
    """In points, on other dice: the plan's harm and defeats over the best kill order's; and whether it is shown to be
    worse than usual play."""
    plan = ys.tactics(scenario, workers=1, **options)
    orders = {" ".join(order): {"party.*.target": [*order, "sensible"]} for order in permutations(KINDS)}
    # A plan with no choices is no variant, so it is given a change that does nothing.
    variants = {"plan": {"title": "Plan", **plan.changes}, **orders}
    planned, *others = ys.compare(scenario, variants, runs=judged_by, seed=99, workers=1).variants
    results = [variant.result for variant in others]
    defeats = 100 * (planned.result.defeat.value - min(result.defeat.value for result in results))
    usual = ys.fight(scenario, runs=judged_by, seed=99, workers=1)
    is_worse = harm(planned.result) > harm(usual) and planned.difference["defeat"].sign > 0
    return harm(planned.result) - min(map(harm, results)), defeats, is_worse


if __name__ == "__main__":
    for system, kept in (("eldritch", ["*.disarm", "*.defend"]), ("yarps", [])):
        fights = [open_fight(system, seed) for seed in range(int(sys.argv[1]))]
        for label, keep in (("every choice", None), ("targets only", [*ONLY_TARGETS, *kept])):
            harms, defeats, worse = zip(*(shortfall(fight, 30_000, keep=keep) for fight in fights), strict=True)
            print(
                f"{system}, {label}: harm {fmean(harms):+.2f} (at most {max(harms):+.2f}), "
                f"defeats {fmean(defeats):+.2f} (at most {max(defeats):+.2f}), shown worse in {sum(worse)}",
                flush=True,
            )
