import pytest

import yarps_sim as ys


def test_weights_are_the_purchases_gains():
    found = ys.weights("mirror", "party.Hero")
    worths = {worth.name: worth for worth in found.purchases}
    gain = ys.fight("mirror", set={"party.Hero.abilities.Melee": "D8"}).outcomes["party"].value - 0.5
    assert (worths["Melee D8"].cost, worths["Melee D8"].per_point.value) == (8, pytest.approx(gain / 8))
    assert worths["Melee D8"].fair_price.value == pytest.approx(gain / found.rate)
    assert (worths["Willpower D6"].gain.high, worths["armour plate"].cost) == (0, None)
    assert worths["Pugilism D4 (new)"].tier == worths["Combat Reflexes D4 (new)"].tier
    assert {w.name: w.cost for w in ys.weights("duel", "Ronin", runs=2000).purchases}["Kenjutsu Great"] == 8
