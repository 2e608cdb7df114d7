import json
import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.questions.prices.fit import Fit, Matchups, Scoring, whole_prices
from yarps_sim.results.drawing import picture

TREE = ["Melee", "Melee > Axes", "Reflexes", "Agility", "Speed", "Endurance", "Resistance"]
QUICK = {"matchups": 300, "runs": 200, "workers": 1}


@pytest.fixture(autouse=True)
def fewer_builds_and_parties(monkeypatch):
    monkeypatch.setattr("yarps_sim.questions.prices.question.BUILDS_SCREENED", 3)
    monkeypatch.setattr("yarps_sim.questions.prices.question.BUILDS_RUNS", 400)
    monkeypatch.setattr("yarps_sim.questions.prices.matchups.ONE_PARTY_IN", 20)


@cache
def axemen():
    return ys.prices("eldritch", [8, 40], keep="weapon=axe", matchups=500, runs=400, workers=1)


def test_the_fitted_prices_explain_axemens_duels_and_the_books_do_not():
    duels = next(part for part in axemen().parts if part.name == "duels")
    assert duels.fitted.value > 0.9 and duels.book.value < 0.6
    assert axemen().explained.matchups == 100 and {"parties", "8 points"} < {part.name for part in axemen().parts}


def test_the_file_holds_on_builds_made_another_way(tmp_path):
    axemen().save(tmp_path / "prices.toml")
    dice, gaps, log_odds = Random(7), [], []

    def axeman():
        abilities = {name: dice.choice(["D4", "D6", "D8"]) for name in TREE}
        return {"abilities": abilities | {"Axe": dice.choice(["none", "D4"])}, "weapon": "axe", "armour": "leather"}

    for _ in range(60):
        duel = ys.load({"system": "eldritch", "party": {"A": axeman()}, "foes": {"B": axeman()}})
        wins = ys.fight(duel, runs=4000, workers=1).outcomes["party"].value
        if 0.001 < wins < 0.999:
            sides = [
                [group.sheet.points for _, group in first.groups()]
                for first in (duel, duel.overlay(tmp_path / "prices.toml"))
            ]
            gaps.append([first - other for first, other in sides])
            log_odds.append(math.log(wins / (1 - wins)))
    book, fitted = (np.corrcoef(column, log_odds)[0, 1] ** 2 for column in zip(*gaps, strict=True))
    assert fitted > 0.85 > 0.7 > book


def test_what_does_nothing_in_a_fight_keeps_the_books_price():
    assert axemen().idle == ["Willpower"]
    assert not {"Willpower", "Arcanum", "Ranged"} & set(axemen().rules["rules"]["costs"]["each"])


def test_the_builds_after_are_those_of_the_new_prices():
    found = axemen()
    new = ys.load({**found.rules}).ruleset
    assert found.before.ranked[0].build.name != found.after.ranked[0].build.name
    assert all(new.sheet(entrant.build.entry).points <= found.after.search.budget for entrant in found.after.entrants)
    assert found.best_now > found.after.search.budget == 8


def test_a_step_that_every_build_was_given_keeps_the_books_price_and_its_worth_is_told():
    found = axemen()
    first, second, *_ = next(priced for priced in found.abilities if priced.ability.name == "Axes").steps
    assert (first["price"], first["basis"], first["fitted"]) == (4, "given", None)
    assert found.rules["rules"]["costs"]["each"]["Melee > Axes"][:2] == [4, second["price"]]
    assert second["basis"] == "fitted" and 8 < second["price"] == round(second["fitted"].value) < 20
    (given,) = found.given
    assert given.name == "Axes D4" and given.worth.value > 20 and given.worth_in_words in str(found)
    assert "Axes D4 is worth more" in found.to_toml() and "will buy it" in found.document().verdict[-1]


def test_nobody_is_said_to_buy_a_given_step_that_is_not_worth_its_price():
    dear = [replace(one, given=one.given and replace(one.given, book=500)) for one in axemen().abilities]
    assert "will buy" not in str(replace(axemen(), abilities=dear))


@pytest.mark.parametrize(("system", "matchups", "most"), [("eldritch", 900, 1.45), ("yarps", 300, 1.7)])
def test_heroes_of_each_budget_can_still_be_built_for_about_the_same_points(system, matchups, most):
    """Both books ask too little for first steps, so the poorest heroes rise most."""
    old = ys.load({"system": system}).ruleset
    found = ys.prices(system, **QUICK | {"matchups": matchups})  # with fewer, no given step would be fitted
    new, maker, dice = ys.load(found.rules).ruleset, old.game.maker, Random(1)
    totals = []
    for budget in maker.budgets:
        roles = [*maker.roles] * 8
        assert all(new.sheet(maker.hero(role, budget, new.rules, dice)).points <= budget for role in roles)
        heroes = [maker.hero(role, budget, old.rules, dice) for role in roles]
        before, after = (sum(rules.sheet(hero).points for hero in heroes) for rules in (old, new))
        assert 0.75 < after / before < most
        totals.append((before, after))
    before, after = np.sum(totals, axis=0)
    assert after == pytest.approx(before, rel=0.2)


def test_a_casters_source_and_mastery_are_priced_and_no_other_source_is_left_cheaper():
    keep = {"weapon": "club", "abilities": ["Arcanum D4"], "spells": [{"effect": "harm"}]}
    found = ys.prices("eldritch", 20, keep=keep, set={"rules.max_rounds": 8}, **QUICK)
    each = found.rules["rules"]["costs"]["each"]
    assert each["Arcanum"][0] == 4 < each["Arcanum > Mystic > Mystic mastery"][0]
    assert each["Arcanum > Primordial"] == each["Arcanum > Mystic"]
    assert each["Arcanum > Primordial > Primordial mastery"] == each["Arcanum > Mystic > Mystic mastery"]


def test_an_ability_is_priced_once_a_rule_reads_it():
    found = ys.prices("yarps", 3, set={"rules.guard_from": "skill_or_dexterity", "rules.max_rounds": 3}, **QUICK)
    assert "Dexterity" not in found.idle and {"Strength", "Health"} < set(found.idle)
    assert found.rules["rules"]["costs"]["each"]["Dexterity"][:4] == [-20, -10, -5, 0]


def test_the_chart_has_every_step_unless_they_are_too_many_and_its_title_is_true():
    found = axemen()
    assert "first step" in found.chart("prices").x_label and len(found.chart("prices").labels) == len(found.abilities)
    priced = found.abilities[0]
    cheaper = [ys.Estimate(price - 1, price - 1.1, price - 0.9) for price in priced.ability.prices]
    chart = replace(found, abilities=[replace(priced, fitted=cheaper, bases=["fitted"] * len(cheaper))]).chart("prices")
    assert len(chart.labels) == len(priced.prices) > 1
    assert "falls most" in chart.title and "rises" not in chart.title


def test_the_fit_finds_known_prices_and_bounds_one_that_settles_every_fight():
    dice, truth = np.random.default_rng(1), np.array([1.0, 2, 5, 12, 200, 4])
    gaps = dice.integers(-1, 2, (900, 6)) * [1, 1, 1, 1, 1, 0]
    gaps[300:] *= [1, 1, 1, 1, 0, 0]
    settings = dice.integers(0, 2, 900)
    log_odds = np.clip(gaps @ truth * np.array([0.4, 0.1])[settings] + dice.normal(0, 0.1, 900), -5, 5)
    bought = np.tile([1.0, 1, 1, 1, 0, 1], (900, 1))
    fit = Fit(Matchups(gaps.astype(float), log_odds, settings, 5), np.full(6, 5.0), bought, 2)
    assert fit.steps[:4] == pytest.approx(truth[:4], rel=0.1) and fit.steps[4] > 40 and fit.steps[5] == 5
    assert (fit.bounded.tolist(), fit.seen.tolist()) == ([0, 0, 0, 0, 1, 0], [1, 1, 1, 1, 1, 0])
    assert whole_prices(np.array([0.2, 0.1, 3.4, 0.4])) == [1, 2, 4, 5]


def test_the_command_writes_a_rules_file_but_never_over_one(yarps):
    command = ["prices", "yarps", "-o", "prices.toml", "--matchups", 300, "--runs", 200, "--workers", 1]
    command += ["--set", "rules.max_rounds=3"]
    Path("prices.toml").write_text("mine")
    assert (yarps(*command).code, Path("prices.toml").read_text()) == (2, "mine")
    found = json.loads(yarps(*command, "--force", "--json").out)
    assert ys.load("duel").overlay("prices.toml").ruleset.table == found["rules"]
    assert yarps("fight", "mirror", "--rules", "prices.toml").code == 2  # it says which game it is for


def test_every_form_of_the_answer():
    json.dumps(axemen().to_dict(), allow_nan=False)
    assert all(len(axemen().to_frame(name)) for name in axemen().tables())
    assert all(picture(axemen().chart(kind), "", dpi=30) for kind in ("prices", "explained"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budgets": "1..50"}, "at most 6"),
        ({"budgets": 0}, "from 1 to 1,000"),
        ({"matchups": 10}, "from 300"),
        ({"precision": "1%"}, "samples its fights"),
        ({"keep": "weapon=laser"}, "laser"),
        ({"set": {"rules.max_rounds": 1, "rules.hits_to_down": 50, "rules.table.5": "S"}}, "nothing to price"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ys.InputError, match=message):
        ys.prices("yarps", **{**QUICK, **arguments})


def noisy_matchups(dice, count):
    gaps = dice.integers(-1, 2, (count, 3)).astype(float)
    return Matchups(gaps, gaps @ [1.0, 2, 3] + dice.normal(0, 1, count), np.zeros(count, int), 99)


def test_the_error_of_a_price_includes_that_of_the_mix_of_builds():
    """The matchups show beyond doubt that one step is worth three of the other. What is bought sets the scale."""
    gaps = np.random.default_rng(1).integers(-1, 2, (100, 2)).astype(float)
    bought = np.eye(2)[np.arange(100) % 2]
    fit = Fit(Matchups(gaps, gaps @ [1.0, 3], np.zeros(100, int), 99), np.full(2, 2.0), bought, 1)
    # The first costs 2 / (3 - 2p), where p = 0.5 has an error of 0.05, so its own is 0.05.
    assert fit.resampled(Random(1))[:, 0].std() == pytest.approx(0.05, rel=0.25)


def test_the_share_explained_is_given_only_from_enough_matchups():
    dice = np.random.default_rng(1)
    fit = Fit(noisy_matchups(dice, 200), np.ones(3), np.ones((200, 3)), 1)
    scoring = Scoring(fit, fit.steps, Random(1))
    found, truth = scoring.explained(noisy_matchups(dice, 200)), 1 - 1 / (1 + 14 * 2 / 3)
    assert found.low < truth < found.high and found.half_width < 0.05
    assert scoring.explained(noisy_matchups(dice, 19)) is None
