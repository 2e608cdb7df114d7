"""A rolled count of n plays as the fixed count n does."""

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import play

FAIR = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
QUICK = FAIR | {"attributes": {"Speed": "Great"}}


def bandits(count, heroes=3, **more):
    foes = {"Bandit": FAIR | {"count": count}, "Chief": FAIR | {"weapon": "spear"}, "Scout": QUICK}
    return {"system": "yarps", "party": {"Hero": FAIR | {"count": heroes}, "Kenji": QUICK}, "foes": foes, **more}


class Present:
    kinds = ("accounts",)

    def __init__(self, fights):
        self.foes = np.zeros(fights, int)

    def hear(self, encounter, event):
        if event.facts["side"] == "foes":
            self.foes[event.fights] = event.facts["took_part"].sum(axis=0)


@pytest.mark.parametrize(("fights", "heroes", "least"), [(300, 3, 0), (50_000, 3, 0), (300, 17, 16)])
def test_each_fight_is_the_one_that_its_count_gives_when_fixed(fights, heroes, least):
    schedule = ys.load(bandits(f"D4+{least}-1", heroes)).schedule
    rolled = play(schedule, 1, range(fights), follow=True, listen=lambda: [Present(fights)])
    for count in range(least, least + 4):
        same = rolled.listeners[0].foes == count + 2
        fixed = play(ys.load(bandits(count, heroes)).schedule, 1, range(fights), follow=True)
        assert same.any() and rolled.record.headline(same) == fixed.record.headline(same)


def test_an_exact_answer_is_the_mean_of_those_for_the_fixed_counts():
    def wins(count):
        return ys.fight(bandits(count, 2, rules={"party_plans": False}), exact=True).measure("party").value

    assert wins("D3") == pytest.approx(np.mean([wins(count) for count in (1, 2, 3)]), abs=1e-12)


@pytest.mark.parametrize("encounters", ["A", "AB"])
def test_the_coin_counts_where_only_a_lower_count_needs_it(encounters):
    """All kill with one blow. One of two foes goes first, and a lone foe does so on the toss of the coin."""
    hero = {"attack": "9", "hit_points": 1, "attacks": 2}
    series = {name: {"foes": {"Orc": {"attack": "9", "hit_points": 1, "count": "D2"}}} for name in encounters}
    table = {"system": "erp", "rules": {"initiative_ties": "spread"}, "party": {"Mira": hero}, "encounters": series}
    result = ys.fight(table, runs=20_000)
    assert result.measure("party").value == pytest.approx(0.25 ** len(encounters), abs=0.01)
