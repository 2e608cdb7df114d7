import yarps_sim as ys


def test_readings_are_those_that_apply_ranked_by_effect():
    readings = ys.fight("bandits", readings=True).readings
    names = [reading.alternative.name for reading in readings.ranked]
    assert names[0] == "initiative_ties = foes" and not any("speed_order" in name or "clamp" in name for name in names)
    again = ys.fight("bandits", set={"rules.initiative_ties": "party"})
    own = next(reading for reading in readings.readings if reading.alternative.name == "initiative_ties = party")
    assert (own.result.outcomes, own.holds, readings.holds) == (again.outcomes, False, False)
    assert ys.compare("mirror", ["party.Hero.armour=chain"], readings=True).readings.holds
    tuned = ys.tune("orcs", {"foes.Orc.count": "4..8"}, "defeat<=5%", readings=True, runs=4000)
    assert "foes target = weakest" in [r.alternative.name for r in tuned.readings.readings if not r.holds]
