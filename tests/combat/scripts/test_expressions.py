"""What a script reads of a group, and of values that change while it runs."""

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import simulate

FIGHTS = 2000


def orcs_watched_by(script, count):
    """Nobody harms anybody. Mira runs the script once, at the start."""
    mira = {"attack": "0", "hit_points": 99, "traits": ["watch"]}
    orc = {"attack": "0", "hit_points": 10, "count": count, "active": 5, "traits": ["cleave"]}
    foes = {"Orc": orc, "Troll": {"attack": "0", "hit_points": 10}}
    table = {"system": "eldritch", "rules": {"max_rounds": 1}, "party": {"Mira": mira}, "foes": foes}
    (tally,) = simulate(ys.load(table | {"traits": {"watch": {"start": script}}}).schedule, 1, range(FIGHTS))
    here = [FIGHTS - tally["absent", 1, place] for place in range(3)]
    assert FIGHTS > here[0] > here[1] > here[2] > 0
    return tally, here


@pytest.mark.parametrize(
    ("value", "each_orc"),
    [
        ("Orc.toughness", [10, 10, 10]),
        ('who("Orc 3").toughness', [0, 0, 10]),
        ('Orc.has("cleave")', [1, 0, 0]),
        ("Orc.enemies", [1, 0, 0]),
        ("Orc.down + Orc.dead", [0, 0, 0]),
        ('who("Orc 3").down', [0, 0, 0]),
    ],
)
def test_members_whom_a_rolled_count_leaves_out_read_as_0(value, each_orc):
    tally, here = orcs_watched_by(f"hurt(me, {value})", "D4-1")
    assert tally["lost", 0, 0, "toughness"] == np.dot(here, each_orc)


def test_members_whom_a_rolled_count_leaves_out_are_not_assigned_to():
    tally, here = orcs_watched_by("Orc.active -= 2", "D4-1")
    assert tally["fired", "watch"] == here[0]


def test_a_value_from_a_flag_outlasts_a_change_of_that_flag():
    script = "was = (2 if other.hits_left else 1) - 1\nhurt(other, 1)\nhurt(me, was)"
    party = {"Kenji": {"combat_skill": "Fair", "hits_to_down": 3, "traits": ["spikes"]}}
    table = {"system": "yarps", "rules": {"max_rounds": 1}, "traits": {"spikes": {"defend": script}}}
    table |= {"party": party, "foes": {"Bandit": {"combat_skill": "Fair", "attributes": {"Speed": "Superb"}}}}
    (tally,) = simulate(ys.load(table).schedule, 1, range(20_000))
    assert tally["down", 1, 0] == 20_000 <= tally["lost", 0, 0, "hits_left"]
