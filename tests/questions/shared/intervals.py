"""How often the intervals of `playtest` and `balance` hold the truth.

Run as a program, this measures it more closely than the tests do, for docs/methods.md.
"""

from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import fmean

from yarps_sim.questions.balance.drivers import RANKED, excess_of
from yarps_sim.questions.balance.measures import OF_A_FIGHT, under_old_rules, under_variant
from yarps_sim.questions.playtest.effects import effects
from yarps_sim.questions.shared.many_fights.danger import read_danger
from yarps_sim.questions.shared.many_fights.fights import made_up, supplied, tune
from yarps_sim.questions.shared.many_fights.retuning import add_retuned_rounds
from yarps_sim.questions.shared.many_fights.roles import Roles, try_roles
from yarps_sim.questions.shared.many_fights.versions import Extra, play
from yarps_sim.sampling.work import Work


def play_all(work, fights, changes, runs):
    """Only the first variant is retuned."""
    outcomes = play(work, fights, changes, runs, Extra.SWINGINESS | Extra.WORTH)
    add_retuned_rounds(work, first_only(outcomes), changes[:1])
    return outcomes


def first_only(outcomes):
    return [replace(outcome, new=outcome.new[:1]) for outcome in outcomes]


def intervals(outcomes):
    """Each interval that either question gives of the first variant. The third variant is the first two together."""
    (effect,), measured = effects(outcomes, ["first"], None, [None]), under_variant(outcomes, 0, [])
    found = {"gain": effect.gain, "worth": effect.worth, "swinginess": effect.swinginess}
    found["build shift"] = measured.result["build_shift"]
    before = under_old_rules(outcomes).result
    for name in (*OF_A_FIGHT, "retuned_rounds"):
        found["old level", name], found["level", name] = before[name], measured.result[name]
        found["change", name] = measured.difference[name]
    found |= {(part.by, part.name): part.gain for part in effect.parts if part.name != "your scenarios"}
    found |= {("build gap", role): gap for role, gap in measured.builds.items()}
    found |= {("pair", name): pair[1].estimate for name in RANKED if (pair := excess_of(outcomes, [0, 1, 2], name))}
    return {name: figure for name, figure in found.items() if figure}


def coverage(samples, population):
    """For each interval, the share of the samples in which it holds the population's figure."""
    truth, held = intervals(population), defaultdict(list)
    for outcomes in samples:
        for name, figure in intervals(outcomes).items():
            if name in truth:
                held[name].append(figure.low - 1e-9 <= truth[name].value <= figure.high + 1e-9)
    return {name: fmean(each) for name, each in held.items() if 2 * len(each) > len(samples)}


def played_again(system, scenarios, danger, first, second, runs, times):
    """Some scenarios, each played so many times on dice of its own; and once with far more runs, for the truth."""
    changes = [first, second, first | second]
    with Work(workers=1) as work:
        rules = work.ruleset(system)
        fights = supplied(work, rules, scenarios, read_danger(danger, rules.rules.danger))
        tune(work, fights)
        copies = [replace(fight, number=number) for number, fight in enumerate(fights * times)]
        played = play_all(work, copies, changes, runs)
    with Work(workers=1, seed=2) as work:
        return played, play_all(work, fights, changes, runs * times)


def of_own_scenarios(played, truth, size):
    """The coverage with `size` fights. Where that is more than there are scenarios, they take turns."""
    if size == 1:
        return coverage([[outcome] for outcome in played[:: len(truth)]], truth[:1])
    return coverage([played[start : start + size] for start in range(0, len(played) - size + 1, size)], truth)


def population(system, count, danger, first, second, runs):
    with Work(workers=1) as work:
        rules = work.ruleset(system)
        fights = made_up(work, rules, count, read_danger(danger, rules.rules.danger))
        return play_all(work, fights, [first, second, first | second], runs)


def of_made_up_fights(outcomes, for_each_kind, times):
    """The coverage in samples that are drawn again from some made-up fights."""
    dice, kinds = Random(1), defaultdict(list)
    for outcome in outcomes:
        kinds[outcome.fight.opposition].append(outcome)
    fewest = min(map(len, kinds.values()))
    kinds = [some[:fewest] for some in kinds.values()]
    samples = [[one for some in kinds for one in dice.choices(some, k=for_each_kind)] for _ in range(times)]
    return coverage(samples, [one for some in kinds for one in some])


def of_roles(old, new, for_each_level, times):
    """The same for the roles, before and after a change."""

    def figures(rows):
        before, after = (Roles(one.names, [one.fights[row] for row in rows], one.gains[rows]) for one in (old, new))
        gains = {("role", name, points): gain for name, points, gain in before.at_each_level}
        return gains | {"role gap": before.gap, "new role gap": after.gap, "its change": after.change_of_gap(before)}

    dice, truth = Random(1), figures(list(range(len(old.fights))))
    samples = [
        figures([row for rows in old.levels.values() for row in dice.choices(rows, k=for_each_level)])
        for _ in range(times)
    ]
    return {name: fmean(one[name].low <= truth[name].value <= one[name].high for one in samples) for name in truth}


def show(title, held):
    by_kind = defaultdict(list)
    for name, share in held.items():
        by_kind[name if isinstance(name, str) else name[0]].append(share)
    worst = min(held, key=held.get)
    print(f"{title}: {fmean(held.values()):.1%} on average; {held[worst]:.0%} for {worst}")
    print("   ", ", ".join(f"{kind} {fmean(shares):.0%}" for kind, shares in by_kind.items()), flush=True)


if __name__ == "__main__":
    THREAT, SCALE = {"rules.threat_bonus": 1}, {"rules.hit_points_scale": 0.84}
    HITS, MOBS = {"rules.hits_to_down": 2}, {"rules.outnumbering": True}
    for case in (
        ("eldritch", ["orcs", "ambush"], "hard", THREAT, SCALE),
        ("yarps", ["bandits", "duel"], "close", HITS, MOBS),
    ):
        played, truth = played_again(*case, runs=500, times=100)
        for size in (1, 2, 4):
            show(f"{case[:4]}, {size} of your own", of_own_scenarios(played, truth, size))
    for system, danger, *changes in (("eldritch", "hard", THREAT, SCALE), ("yarps", "close", MOBS, HITS)):
        outcomes = population(system, 126, danger, *changes, runs=300)
        for size in (2, 9):
            show(f"{system}, {size} of each kind", of_made_up_fights(outcomes, size, 100))
        with Work(workers=1) as work:
            old, (new,) = try_roles(work, first_only(outcomes), changes[:1], heroes=1)
        for size in (3, 17):
            show(f"{system}, roles, {size} at each level", of_roles(old, new, size, 200))
