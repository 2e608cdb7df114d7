"""Builds with several kinds of gear, and under a change."""

from itertools import product
from statistics import fmean

import pytest

import yarps_sim as ys
from yarps_sim.games.eldritch.sheet.reading import read_sheet
from yarps_sim.questions.builds.search import matchup_for

WHOLE = {"set": {"rules.part_way": "none"}, "workers": 1}
QUICK = {"runs": 1000, "workers": 1}


def exact_score(entry, other, changes):
    duel = {"system": "yarps", "party": {"A": entry}, "foes": {"B": other}}
    result = ys.fight(duel, exact=True, set=WHOLE["set"] | changes)
    return result.measure("party").value + result.measure("unresolved").value / 2


def test_a_move_is_the_mean_of_its_duels_and_its_interval_covers_that():
    change = {"rules.hits_to_down": 3}
    solved, sampled = (ys.builds("yarps", 30, variants=change, **WHOLE, **runs) for runs in ({}, {"runs": 4000}))
    for move in solved.moves:
        others = [other.build.entry for other in solved.moves if other is not move]
        before, after = (fmean(exact_score(move.build.entry, o, rules) for o in others) for rules in ({}, change))
        assert [move.before.value, move.after.value, move.change.value] == pytest.approx(
            [before, after, after - before]
        )
    assert [move.build.name for move in sampled.moves] == [move.build.name for move in solved.moves]
    for truth, move in zip(solved.moves, sampled.moves, strict=True):
        assert abs(move.change.value - truth.change.value) < 1.5 * move.change.half_width < 0.05
    assert (solved.moves[0].sign, solved.moves[-1].sign) == (1, -1)


def test_a_sharper_spear_lifts_its_builds_and_takes_over():
    sharp = {"sharp": {"rules.weapons.spear.harm": 6}}
    found = ys.builds("eldritch", 8, keep="weapon=axe,spear", variants=sharp, **QUICK)
    assert {(move.build.entry["weapon"], move.sign) for move in found.moves if move.sign} >= {("spear", 1), ("axe", -1)}
    assert found.moves[0].build.name.startswith("spear: ") and found.after.ranked[0].kit == "spear"
    assert found.before.ranked[0].kit == "axe" and found.document().verdict[1].startswith("Rises most: spear: ")


def test_a_change_that_counts_for_nothing_moves_nothing():
    found = ys.builds("eldritch", 6, variants="rules.weapons.bow.harm=5", **QUICK)
    assert {move.change for move in found.moves} == {ys.Estimate(0, 0, 0)} and "none is shown" in found.verdict


def test_new_prices_and_a_new_budget_put_builds_out_of_reach():
    found = ys.builds("yarps", variants="rules.budget=10", **WHOLE)
    assert found.after.search.budget == 10 and "now over budget" in found.verdict
    found = ys.builds("yarps", 30, variants="rules.costs.skill=[0,1,2,3,4,5,6]", **WHOLE)
    assert "newly affordable" in found.verdict and found.after.dominant.build.name == "Superb, Speed 20"


def test_no_build_dominates_where_none_beats_all_the_others():
    found = ys.builds("yarps", 30, workers=1)
    assert found.dominant is None and all((row <= 0.5).sum() > 1 for row in found.tournament.scores)


def test_against_a_scenario_a_move_is_the_change_in_wins():
    found = ys.builds("yarps", 4, against="duel", variants="foes.*.count=2", **WHOLE)
    for move in found.moves:
        assert move.sign == -1 and move.after.value - move.before.value == pytest.approx(move.change.value)
    assert found.moves[0].before in [entrant.score for entrant in found.before.entrants]


def test_every_combination_of_gear_has_finalists():
    found = ys.builds("yarps", 20, keep={"weapon": ["sword", "spear"], "armour": "normal,full"}, **WHOLE)
    kits = {(one.kit, one.build.entry["weapon"], one.build.entry["armour"]) for one in found.entrants}
    assert kits == {(f"{w}, {a}", w, a) for w, a in product(["sword", "spear"], ["normal", "full"])}
    assert found.ranked[0].kit == "spear, full" and "Gear is fixed" not in repr(found)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"variants": ["rules.budget=5", "rules.budget=6"]}, "one variant"),
        ({"variants": "party.*.attack_modifier=1"}, "only rules and traits"),
        ({"keep": ["weapon=small,sword,spear,staff", "armour=normal,full"]}, "at most 6"),
        ({"keep": "weapon=sword,spoon"}, "unknown weapon 'spoon'"),
    ],
)
def test_refusals(arguments, problem):
    with pytest.raises(ys.InputError, match=problem):
        ys.builds("yarps", 10, **arguments)


def test_a_study_can_ask_it(tmp_path):
    section = {"command": "builds", "system": "yarps", "budget": 12, "variant": "rules.hits_to_down=3"}
    section |= {"keep": {"weapon": ["sword", "spear"]}, "text": "{verdict}", "tables": ["after"], "charts": []}
    ys.report({"sections": {"a": section}}, tmp_path / "a.md", **WHOLE)
    assert ys.verify(tmp_path / "a.md", workers=1).verified


def test_the_market_gives_each_build_its_own_numbers():
    rules = ys.load({"system": "eldritch", "rules": {"pools": {"dodge": "Pugilism + tree(Ranged) + Speed"}}}).ruleset
    market = rules.game.market(14, {"weapon": "axe", "traits": ["riposte"]}, rules.rules, (), False, [], False)
    assert len(market.builds) > 50
    for build in market.builds:
        figures = read_sheet(build.entry, rules.rules, ()).figures
        assert build.strengths[5:10] == tuple(
            figures[pool] for pool in ("weaponry", "evade", "deflect", "dodge", "toughness")
        )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("abbey", {}),
        ("ferry", {}),
        ("evening", {"encounters.Loft.party.Pike.count": 0, "encounters.Gate.party.Torvald.armour": "none"}),
        ("evening", {"encounters.Loft.rules.weapons.axe.harm": 5}),
    ],
)
def test_a_build_that_is_the_hero_plays_the_day_as_written(name, changes):
    day = ys.load(name).set(changes)
    for hero in day.party:
        assert matchup_for(day.ruleset, day, f"party.{hero.name}")(hero.entry, None) == day.schedule
