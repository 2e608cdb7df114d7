"""How good the party's plans are, on generated fights with a story.

python tests/benchmarks/plans.py FIGHTS [FIRST_SEED]
"""

import random
import sys
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1]))

from generate_stories import RANKS, story

import yarps_sim as ys

RUNS, FRESH = 4000, 99
NOT_PLANNED = {"yarps": ["*.line", "*.guards"], "eldritch": ["*.line", "*.guards", "*.disarm", "*.defend"]}
USUAL_PLAY = {"rules.party_plans": False}


def lost(scenario, changes=None):
    """In points, on dice that chose nothing."""
    return 100 * ys.fight(scenario, set=changes, runs=RUNS, seed=FRESH, workers=1).defeat.value


def eased(scenario, rng):
    """The change that makes one foe a little weaker, or one hero a little stronger."""
    path, group = rng.choice([(path, group) for path, group in scenario.groups() if not group.sheet.conduct.npc])
    entry, step = group.entry, 1 if path[-2] == "party" else -1
    if "combat_skill" in entry:
        rank = max(0, RANKS.index(entry["combat_skill"]) + step)
        key, value = rng.choice([("combat_skill", RANKS[rank]), ("hits_to_down", max(1, entry["hits_to_down"] + step))])
    elif step < 0:
        key, value = rng.choice([("hit_points", round(0.85 * entry["hit_points"])), ("attack", f"{entry['attack']}-1")])
    else:
        key, value = "toughness", group.sheet.full["toughness"] + 4
    return {".".join((*path, key)): value}


def measured(system, seed):
    """Defeats under the usual play, the plan and `tactics`; and under the plan of an easier fight."""
    scenario = story(system, seed)
    best = ys.tactics(scenario, goal="defeat", keep=NOT_PLANNED[system], runs=RUNS, workers=1).changes
    planned, easier = lost(scenario), eased(scenario, random.Random(seed))
    return lost(scenario, USUAL_PLAY), planned, lost(scenario, best) if best else planned, lost(scenario, easier)


def main(fights, first=0):
    for system in ("eldritch", "yarps"):
        rows = {seed: measured(system, seed) for seed in range(first, first + fights)}
        usual, planned, best, _ = map(fmean, zip(*rows.values(), strict=True))
        gaps = {seed: plan - tactics for seed, (_, plan, tactics, _) in rows.items()}
        raised = [seed for seed, (_, plan, _, easier) in rows.items() if easier > plan + 5]
        worse = {seed: plan - rule for seed, (rule, plan, _, _) in rows.items()}
        print(
            f"{system}, {fights} fights: lost {usual:.1f}% in the usual play, {planned:.1f}% by the plan, "
            f"{best:.1f}% by tactics.\n"
            f"  Above tactics: {planned - best:.2f} points (target 3); most in {sorted(gaps, key=gaps.get)[-3:]}, "
            f"{max(gaps.values()):.1f}\n"
            f"  An easier fight is lost over 5 points more often: {len(raised)} (target under 1%) {raised}\n"
            f"  Most above the usual play: {max(worse.values()):.1f} points (target 2), in {max(worse, key=worse.get)}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
