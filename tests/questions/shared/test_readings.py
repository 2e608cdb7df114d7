import pytest
from workloads import eldritch

import yarps_sim as ys


def test_readings_are_those_that_apply_ranked_by_effect():
    readings = ys.fight("bandits", readings=True).readings
    names = [reading.alternative.name for reading in readings.ranked]
    assert {*names[:2]} == {"initiative_ties = foes", "initiative_ties = party"}
    assert "party target = random" not in names  # the ruling `party_target` stands for it
    assert not any("speed_order" in name or "clamp" in name for name in names)
    again = ys.fight("bandits", set={"rules.initiative_ties": "party"})
    on_ties = next(reading for reading in readings.readings if reading.alternative.name == "initiative_ties = party")
    assert (on_ties.result.outcomes, on_ties.holds, readings.holds) == (again.outcomes, False, False)
    assert ys.compare("mirror", ["party.Hero.armour=chain"], readings=True).readings.holds
    tuned = ys.tune("bandits", {"foes.Bandit.count": "5..7"}, "defeat<=15%", readings=True, runs=4000)
    assert "foes target = weakest" in [r.alternative.name for r in tuned.readings.readings if not r.holds]


def test_a_reading_that_moves_no_figure_is_not_counted():
    for readings in (
        ys.fight("bandits", readings=True).readings,
        ys.fight("bandits", readings=True, runs=500).readings,
        ys.compare("duel", "party.Samurai.armour=full", readings=True).readings,
        ys.tune("duel", "foes.Ronin.count=1..3", "defeat<=30%", readings=True).readings,
    ):
        assert {"first_aid = all", "first_aid = none"} <= set(readings.no_effect)
        assert not any("first_aid" in reading.alternative.name for reading in readings.readings)


def test_a_reading_gets_more_runs_only_while_it_is_in_doubt_and_then_a_wider_interval():
    level = ys.fight("orcs", set={"foes.Orc.count": 7, "party.*.target": "strongest"}, runs=16_000).any_down.value
    labels = {"overwhelming": [], "deadly": [], "hard": [f"any_down>={level}"]}
    changes = {"foes.Orc.count": 7, "rules.danger": labels, "rules.party_target": "random"}
    answer = ys.fight("orcs", set=changes, readings=True, runs=16_000)
    by_name = {reading.alternative.name: reading for reading in answer.readings.readings}
    clear, doubtful = by_name["foes target = weakest"], by_name["party target = strongest"]
    assert (clear.result.runs, clear.holds, doubtful.result.runs, doubtful.holds) == (2000, True, 16_000, None)
    assert "party target = strongest" in answer.readings.verdict.partition("too close to call under")[2]
    plain = ys.fight(clear.result.scenario, runs=2000).defeat
    assert clear.result.defeat.value == plain.value and clear.result.defeat.half_width > 1.1 * plain.half_width


def test_a_reading_of_a_table_is_named_by_what_it_changes():
    readings = ys.fight("orcs", set={"foes.Orc.count": 7}, readings=True, runs=2000).readings
    named = next(reading for reading in readings.readings if "pools_against" in reading.alternative.name)
    assert (named.alternative.name, named.holds) == ("pools_against.melee = weaponry, evade", False)


def test_tune_under_a_reading_finds_what_a_whole_tune_would():
    for goal in ("defeat<=5%", "party=50%"):
        vary = "foes.Bandit.count=1..8"
        for reading in ys.tune("bandits", vary, goal, readings=True, runs=1500).readings.readings[:5]:
            whole = ys.tune("bandits", vary, goal, set=reading.alternative.changes, runs=1500)
            assert reading.result.value in (whole.value, *whole.too_close)


def test_a_direction_that_is_lost_does_not_hold():
    glass = {"attack": "5", "hit_points": 5}
    table = eldritch({"A": glass}, {"B": glass | {"phase": "D6"}})
    readings = ys.compare(table, "party.A.phase=D6", readings=True).readings
    holds = {reading.alternative.name: reading.holds for reading in readings.readings}
    assert (holds["initiative_ties = party"], holds["initiative_ties = foes"]) == (True, False)


@pytest.mark.parametrize(
    ("counts", "goal", "why", "checked"),
    [
        ("1..2", "defeat<=50%", "2 is only the last value tried", "2 keeps defeat<=50%"),
        ("3..4", "party=10%", "4 is only the last value tried", "4 comes nearest of these values"),
        ("14..15", "party=90%", "14 is only the first value tried", "14 comes nearest of these values"),
        ("14..15", "defeat<=5%", "no value was found", "none of these values keeps defeat<=5%"),
    ],
)
def test_the_end_of_a_range_or_no_value_is_not_vouched_for(counts, goal, why, checked):
    readings = ys.tune("bandits", {"foes.Bandit.count": counts}, goal, readings=True, runs=300, workers=1).readings
    assert readings.holds is None and "holds under" not in readings.verdict + readings.chart().title
    assert (
        f"no answer to check under other readings: {why}. All that was checked is that {checked}," in readings.verdict
    )


def test_where_no_value_was_found_each_reading_tries_them_all():
    tuned = ys.tune("duel", {"foes.Ronin.count": [3, 2, 1]}, "defeat<=0%", readings=True, runs=300, workers=1)
    assert {len(reading.result.trials) for reading in tuned.readings.readings} == {3}


def test_the_lack_of_a_best_buy_is_not_vouched_for():
    readings = ys.weights("duel", set={"foes.*.count": 12}, readings=True, runs=20, workers=1).readings
    assert readings.holds is None and "there is no best buy" in readings.verdict


@pytest.mark.parametrize("change", ["rules.opportunity_attack=true", "rules.weapons.staff=1"])
def test_a_rule_that_never_fired_or_that_nobody_uses_is_not_vouched_for(change):
    alone = ys.compare("bandits", [f"Idle: {change}"], readings=True, runs=200, workers=1).readings
    assert alone.holds is None and "no answer to check under other readings: Idle changed no result" in alone.verdict
    assert "holds under" not in alone.verdict
    both = ys.compare("bandits", [f"Idle: {change}", "foes.Bandit.count=9"], readings=True, runs=200, workers=1)
    assert both.readings.verdict.startswith("Idle changed no result. The direction of every other change holds")
