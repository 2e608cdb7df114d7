import itertools
import json
import math
from functools import cache
from statistics import fmean

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.readings import alternatives
from yarps_sim.questions.weights import question as module
from yarps_sim.questions.weights.fair_prices import Benefit, Offer, runs_wanted
from yarps_sim.results.drawing import picture
from yarps_sim.stats.log_odds import around

MASTERY = "Axe D4 (new)"


def by_name(found):
    return {worth.name: worth for worth in found.purchases}


@cache
def mirror():
    return ys.weights("mirror", "party.Hero")


def test_weights_are_the_purchases_gains():
    worths = by_name(mirror())
    wins = ys.fight("mirror", set={"party.Hero.abilities.Melee": "D8"}).outcomes["party"].value
    assert (worths["Melee D8"].cost, worths["Melee D8"].per_point.value) == (8, pytest.approx((wins - 0.5) / 8))
    assert worths["Melee D8"].fair_price.value == pytest.approx(math.log(wins / (1 - wins)) / mirror().log_odds_rate)
    assert (worths["Willpower D6"].gain.high, worths["armour plate"].cost) == (0, None)
    assert worths["Pugilism D4 (new)"].tier == worths["Combat Reflexes D4 (new)"].tier
    assert by_name(ys.weights("duel", "Ronin", runs=2000))["Kenjutsu Great"].cost == 8


def test_the_mastery_at_its_fair_price_is_an_even_trade():
    base = ys.load("mirror")
    changes = {
        purchase.name: purchase.changes for purchase in base.game.purchases(base.party[0].entry, base.ruleset.rules)
    }
    prices = {w.name: w.fair_price.value for w in mirror().purchases if w.cost and w.gain.sign > 0}
    fair, master = prices.pop(MASTERY), base.set({"party.Hero": changes[MASTERY]})

    def wins_against_bundles(points):
        bundles = [names for size in (3, 4, 5) for names in itertools.combinations(prices, size)]
        wins = []
        for names in sorted(bundles, key=lambda names: abs(sum(map(prices.get, names)) - points))[:6]:
            trade = master
            for name in names:
                trade = trade.set({"foes.Rival": changes[name]})
            wins.append(ys.fight(trade, runs=2000).outcomes["party"].value)
        return fmean(wins)

    assert 20 < fair < 25
    assert 0.38 < wins_against_bundles(fair) < 0.62 < wins_against_bundles(14.64)


def test_a_result_too_one_sided_to_price_gives_a_bound():
    club = by_name(mirror())["weapon club"]
    assert (club.fair_price, club.at_least) == (None, None)
    assert club.at_most == pytest.approx(-math.log(999) / mirror().log_odds_rate)
    assert "at most -43" in repr(mirror())
    json.dumps(mirror().to_dict(), allow_nan=False)
    certain = ys.weights("duel", set={"rules.part_way": "none"})  # the only purchase that helps wins every time
    assert [worth.name for worth in certain.best] == ["Kenjutsu Great"]
    assert {worth.fair_price for worth in certain.purchases} == {None}


def test_the_intervals_of_fair_prices_cover_the_exact_ones():
    exact = {worth.name: worth.fair_price.value for worth in mirror().purchases if worth.fair_price}
    covered = [
        worth.fair_price.low <= exact[worth.name] <= worth.fair_price.high
        for seed in range(6)
        for worth in ys.weights("mirror", runs=1500, seed=2 * seed, workers=1).purchases
        if worth.fair_price
    ]
    assert len(covered) > 90 and fmean(covered) > 0.9


def test_the_order_within_a_tier_does_not_come_from_the_reported_dice():
    def follows_the_reported_figures(seed):
        priced = [w for w in ys.weights("mirror", runs=150, seed=seed, workers=1).purchases if w.cost and w.fair_price]
        pairs = [(a, b) for a, b in itertools.pairwise(priced) if a.tier == b.tier]
        assert len(pairs) > 3
        return all(a.price.value / a.cost >= b.price.value / b.cost - 1e-9 for a, b in pairs)

    assert not all(map(follows_the_reported_figures, range(4)))


def test_runs_go_where_the_price_is_in_doubt_and_are_settled_on_other_dice(monkeypatch):
    played, play = [], module.play

    def noting(work, laps, **options):
        played.extend((lap.seed, lap.runs, len(lap.runners) - 1) for lap in laps)
        return play(work, laps, **options)

    monkeypatch.setattr(module, "play", noting)
    found = ys.weights("gegdin", seed=5, workers=1)
    screening, *reported = played
    assert screening[0] != 5 and {seed for seed, _, _ in reported} == {5}
    assert len({runs for _, runs, _ in reported}) > 1
    assert sum(count for _, _, count in reported) == len(found.purchases)  # none is played twice


def test_a_price_whose_error_is_that_of_the_going_rate_gets_no_more_runs():
    def runs_for(*shifts):
        offers = [Offer("", cost, None) for cost, _ in shifts]
        screened = [Benefit(around(shift / 9, 0.01), around(shift, 0.3), 2048, bool(shift)) for _, shift in shifts]
        return runs_wanted(offers, screened, 100_000)

    small, ruinous, slight_gear, idle = (4, 0.4), (4, -3), (None, 0.4), (None, 0)
    assert runs_for(small, small, ruinous, slight_gear, idle) == [50_000, 50_000, 4096, 16_384, 4096]


def test_several_scenarios_give_the_mean_of_those_that_can_be_priced():
    armoured = ys.load("mirror").set({"party.Hero.armour": "chain", "foes.Rival.armour": "chain"})
    hopeless = ys.load("mirror").set({"title": "Hopeless", "foes.Rival.count": 4})
    found = ys.weights(["mirror", armoured, hopeless], runs=1000, workers=1)
    prices = [by_name(each)[MASTERY].fair_price for each in found.each]
    assert prices[2] is None and "nothing can be priced there: Hopeless" in repr(found)
    assert by_name(found)[MASTERY].fair_price.value == pytest.approx(fmean(price.value for price in prices[:2]))
    assert found.best[0].name == MASTERY and len(set(found.to_frame("each")["scenario"])) == 2
    assert picture(found.chart(), found.footer, dpi=30)
    with pytest.raises(ys.InputError, match="different games"):
        ys.weights(["mirror", "duel"])


def test_readings_say_whether_the_best_buy_holds(yarps, monkeypatch):
    def two_readings(*arguments):
        return [
            other
            for other in alternatives(*arguments)
            if {"rules.pools_per_attack", "rules.weaponry_from"} & {*other.changes}
        ]

    monkeypatch.setattr(module, "alternatives", two_readings)
    found = json.loads(yarps("weights", "mirror", "--readings", "--runs", 300, "--workers", 1, "--json").out)
    each = {reading["name"]: reading for reading in found["readings"]["each"]}
    assert each["pools_per_attack = all"]["answer"].startswith(MASTERY) and each["pools_per_attack = all"]["holds"]
    # Only the Melee specialization that he might buy tells these two readings apart.
    chain = {worth["name"]: worth for worth in each["weaponry_from = chain"]["result"]["purchases"]}
    assert chain.get("Bludgeons D4 (new)", {"gain": {"high": 0}})["gain"]["high"] == 0


def test_it_says_when_one_purchase_is_only_priced_against_itself():
    assert "Kenjutsu +1 point alone sets that rate" in ys.weights("duel").to_markdown()
    assert "alone sets" not in ys.weights("mirror", runs=500).to_markdown()
