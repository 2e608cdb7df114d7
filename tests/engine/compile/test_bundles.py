"""Stats that share a word, against plain arrays."""

import numpy as np

import yarps_sim as ys
from yarps_sim.combat.knowledge import Fact, Knowledge
from yarps_sim.combat.shape import FIGHT, FOES
from yarps_sim.combat.stage import Stage, Who
from yarps_sim.engine.compile.bundles import bundled, bundles_for
from yarps_sim.engine.compile.lowering import lower
from yarps_sim.engine.compile.pruning import Pruned, steps_of
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import Context, Frame
from yarps_sim.engine.tally import Tally
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import minimum, where

FIGHTS, MEMBERS = 6000, 20
SIGNED, SMALL = "trait.counter", "abcdef"
STATS = [(FOES, name) for name in (SIGNED, *SMALL)]


def rule(stage, first, second, amount, rare):
    one, other = (Who(stage, FOES, place, tuple(range(MEMBERS))) for place in (first, second))
    one.lower(SIGNED, amount)
    losses = [(one, name, minimum(amount, one[name])) for name in "abcde"] + [(other, "f", minimum(amount, other["f"]))]
    for who, name, loss in losses:  # with no step between them: two words of one member, and then another member
        who.lower(name, loss)
    with stage.when(rare):  # in so few fights that the frame is narrowed
        one.set("b", 127)
    one.lower("c", amount)
    one.set("d", where(rare, 127, one["d"]))


def plainly(state, first, second, amount, rare):
    fights = np.arange(FIGHTS)
    state[FOES, SIGNED][first, fights] -= amount
    for name, place in zip("abcdefc", [*[first] * 5, second, first], strict=True):
        state[FOES, name][place, fights] = np.maximum(state[FOES, name][place, fights] - amount, 0)
    for name in "bd":
        state[FOES, name][first[rare], fights[rare]] = 127


def test_writes_to_bundled_stats_leave_what_plain_writes_leave():
    orcs = {"Orc": {"attack": "D6", "hit_points": 5, "count": MEMBERS}}
    (combat,) = ys.load({"system": "erp", "party": orcs, "foes": orcs}).schedule
    facts = {(Fact.CHANGES, stat): True for stat in STATS} | {(Fact.CEILING, stat): 127 for stat in STATS}
    stage, rng = Stage(combat.shape, Knowledge(combat, facts), lambda kind: False), np.random.default_rng(1)
    inputs = [*rng.integers(MEMBERS, size=(2, FIGHTS)), rng.integers(4, size=FIGHTS), rng.random(FIGHTS) < 0.02]
    rule(stage, *(stage.value(Op.INPUT, (), 0, int(values.max()), (FIGHT, str(n))) for n, values in enumerate(inputs)))
    pruned = Pruned([stage.root], combat.shape, STATS, follows_rolls=False)
    bundles = bundles_for(steps_of(stage.root), combat.shape, {stat: stage.range_of(stat) for stat in STATS}, [])
    assert list(bundles) == STATS[1:] and pruned.tested

    plain = {stat: rng.choice([0, 1, 2, 64, 127], (MEMBERS, FIGHTS)).astype(np.int8) for stat in STATS}
    state = bundled({stat: rows.copy() for stat, rows in plain.items()}, bundles)
    state |= {(FIGHT, str(n)): values.astype(np.int8)[None] for n, values in enumerate(inputs)}
    lower(stage.root, pruned, bundles)(Frame(Context(combat, Tally()), state, Seats(0, range(FIGHTS)), 1))
    plainly(plain, *inputs)
    assert np.array_equal(state[STATS[0]], plain[STATS[0]])
    for stat, (word, bit) in bundles.items():
        assert np.array_equal(state[word] >> bit & 255, plain[stat]), stat
