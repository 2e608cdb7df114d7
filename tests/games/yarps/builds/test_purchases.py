import itertools

import pytest

import yarps_sim as ys

EVEN = {"party.Samurai.attributes.Speed": 0}


def test_builds_and_weights_follow_the_prices_of_each_ability():
    prices = {"rules.costs.each": {"Speed": [-3, -2, -1, 0, 5, 7, 9], "combat skill": [0, 1, 2, 3, 4, 5, 60]}}
    ranks_only = {**prices, "rules.speed_order": "rank", "rules.part_way": "none"}
    assert ys.builds("yarps", 12, set=ranks_only).ranked[0].build.name == "Great, Speed 7"
    costs = {worth.name: worth.cost for worth in ys.weights("duel", "Ronin", set=prices).purchases}
    assert (costs["Kenjutsu Great"], costs["Speed Good"]) == (1, 5) and "Kenjutsu +1 point" not in costs


@pytest.mark.parametrize("table", [{}, {"guard_from": "skill_or_dexterity"}, {"speed_order": "rank"}], ids=str)
def test_no_way_to_spend_the_points_beats_all_that_the_market_offers(table):
    rules, budget = ys.load({"system": "yarps", "rules": table}).ruleset, 8

    def figures(sheet):
        return (sheet.skill, sheet.part_way), sheet.guard, sheet.speed[0]

    market = rules.game.market(budget, rules.game.gear, rules.rules, rules.hooks, False, [], False)
    offered = [figures(rules.sheet(build.entry)) for build in market.builds]
    for skill, speed, dexterity in itertools.product(range(budget + 1), repeat=3):
        if skill + speed + dexterity == budget:
            bought = {"skills": {"Swords": skill}, "attributes": {"Speed": speed, "Dexterity": dexterity}}
            own = figures(rules.sheet(rules.game.gear | bought | {"combat_skill": "Swords"}))
            assert any(all(a >= b for a, b in zip(other, own, strict=True)) for other in offered), bought


def test_part_way_points_are_offered_where_they_count():
    point = next(worth for worth in ys.weights("duel", set=EVEN).purchases if worth.name == "Kenjutsu +1 point")
    assert point.cost == 1 and point.gain.value > 0.01
    assert ys.builds("yarps", 11, against="duel").ranked[0].build.name == "Good +1, Speed 1"


def test_dexterity_is_bought_when_it_guards():
    rules = ys.load({"system": "yarps", "rules": {"guard_from": "skill_or_dexterity"}}).ruleset
    market = rules.game.market(6, rules.game.gear, rules.rules, rules.hooks, False, [], False)
    assert "Dexterity" not in market.useless
    assert max(market.builds, key=lambda build: rules.sheet(build.entry).figures["guard"]).name.endswith("Dexterity 6")


def test_an_attribute_that_a_trait_reads_is_bought():
    brawn = {"traits": {"brawn": {"attack": "margin += 9 * (me.Strength - 4)"}}, "rules": {"brawn": True}}
    found = ys.builds("yarps", 3, rules=brawn, runs=200, workers=1)
    assert "Strength 1" in found.ranked[0].build.name and "Strength" not in found.search.market.useless
