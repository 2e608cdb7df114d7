from functools import cache
from statistics import fmean

import pytest
from questions.shared.intervals import of_made_up_fights, of_own_scenarios, played_again, population

THREAT, ARMOUR = {"rules.threat_bonus": 1}, {"rules.armour_bonus": 1}


@cache
def orcs_and_ambush():
    return played_again("eldritch", ["orcs", "ambush"], "hard", THREAT, ARMOUR, runs=300, times=48)


@pytest.mark.parametrize("fights", [1, 2, 4])
def test_every_interval_of_the_users_scenarios_holds_the_truth(fights):
    held = of_own_scenarios(*orcs_and_ambush(), fights)
    assert {"gain", "swinginess", "worth", ("level", "wipe"), ("pair", "rounds")} <= set(held)
    assert ("change", "retuned_rounds") in held
    assert min(held.values()) >= 0.8 and 0.93 < fmean(held.values()) < 0.99, held


def test_every_interval_of_made_up_fights_holds_the_truth():
    fights = population("yarps", 36, "close", {"rules.hits_to_down": 2}, {"rules.attack_bonus": 1}, runs=300)
    held = of_made_up_fights(fights, for_each_kind=10, times=40)
    assert {"gain", "swinginess", "worth", "build shift", ("level", "rounds"), ("opposition", "mobs")} <= set(held)
    # Drawing again upsets the mix of oppositions at each power, which the real draws keep even.
    powers = [held.pop(name) for name in list(held) if name[0] == "power"]
    assert fmean(powers) >= 0.8
    assert min(held.values()) >= 0.8 and 0.93 < fmean(held.values()) < 0.995, held
