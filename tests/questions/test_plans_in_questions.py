"""Which plan each question's figures are under."""

import pytest
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.questions.builds.search import matchup_for
from yarps_sim.questions.card.question import card_html
from yarps_sim.sampling.planning import planner

QUICK = {"runs": 1000, "workers": 1}
USUAL_PLAY = {"rules.party_plans": False}
MAGE = {"abilities": ["Arcanum D12 > Mystic D12", "Willpower D12"], "attack": "1", "toughness": 30}
BOLT = {"name": "Bolt", "effect": "harm", "cost": 1}
FIREBALL = {"name": "Fireball", "effect": "harm", "attack_kind": "area", "cost": 2}
SWARM = eldritch({"Mira": MAGE | {"spells": [BOLT, FIREBALL]}}, {"Rat": {"attack": "D6", "hit_points": 6, "count": 8}})
# The hounds flee with their master, who is worth going for only while he is frail.
PACK = eldritch(
    HEROES, {"Master": {"attack": "D4", "hit_points": 25}, "Hound": ORC | {"count": 7, "flees": "Master.down"}}
)
TOUGH = {"foes.Master.hit_points": 900}
MASTER_FIRST = {f"party.{hero}.kill_order": ["Master"] for hero in HEROES}


@pytest.fixture
def searches(monkeypatch):
    """Each search for a plan that is made."""
    made, search = [], planner._search
    monkeypatch.setattr(planner, "_found", {})
    monkeypatch.setattr(planner, "_search", lambda book: made.append(book) or search(book))
    return made


def test_compare_says_when_the_plan_changes_and_gives_the_difference_under_the_old_one():
    found = ys.compare(PACK, {"tough": TOUGH, "more": {"foes.Hound.count": 8}}, **QUICK)
    (tough, more), held = found.variants, ys.fight(PACK, set=TOUGH | MASTER_FIRST, **QUICK)
    assert tough.result.defeat == ys.fight(PACK, set=TOUGH, **QUICK).defeat
    assert tough.under_baseline_plan["defeat"].value == pytest.approx(held.defeat.value - found.baseline.defeat.value)
    assert "It changes the plan, to the usual play. Under the baseline's plan: party wins" in found.verdict(tough)
    assert more.under_baseline_plan is None and "plan" not in found.verdict(more)
    assert ["under_baseline_plan" in one for one in found.to_dict()["variants"]] == [True, False]


def test_a_variant_that_only_reorders_spells_is_told_how_to_make_that_count():
    swapped, dearer = ({"party.Mira.spells": [FIREBALL | keys, BOLT]} for keys in ({}, {"cost": 3}))
    found = ys.compare(SWARM, {"swapped": swapped, "dearer": dearer}, **QUICK)
    assert ["set plans = false on Mira" in found.verdict(one) for one in found.variants] == [True, False]
    as_written = ys.compare(SWARM, {"swapped": swapped}, set={"party.Mira.plans": False}, **QUICK)
    assert "plans = false" not in str(as_written) and as_written.variants[0].difference["defeat"].high < -0.3


def test_each_cell_of_a_sweep_and_value_of_tune_has_the_plan_that_it_has_alone():
    vary = {"foes.Master.hit_points": [25, 900]}
    grid, tuned = ys.sweep(PACK, vary, **QUICK), ys.tune(PACK, vary, "defeat<=5%", **QUICK)
    for cell in grid.cells:
        alone = ys.fight(PACK, set=cell.values, **QUICK)
        assert (cell.result.plan, cell.result.rounds) == (alone.plan, alone.rounds)
    assert [cell.plan.changes for cell in grid.cells] == [
        MASTER_FIRST,
        {},
    ] and tuned.result.plan.changes == MASTER_FIRST
    assert all("The party has 2 different plans here." in str(answer) for answer in (grid, tuned))
    assert "The heroes go for the Master first." in str(ys.sweep(PACK, {"foes.Hound.count": [7, 8]}, **QUICK))


def test_adjust_keeps_its_goal_against_heroes_who_plan_afresh():
    """Under the old plan a tougher Master is soon deadly. But the heroes would then leave him for last."""
    answer = ys.adjust(PACK, "defeat>=10%", keep="Hound", set={"foes.Hound.count": 5}, **QUICK)
    for one in answer.suggestions:
        fresh = ys.fight(PACK, set={"foes.Hound.count": 5} | one.changes, runs=2000, seed=77, workers=1)
        assert fresh.defeat.high >= 0.1 and fresh.plan == one.result.plan
    held = ys.adjust(PACK, "defeat>=10%", keep="Hound", set={"foes.Hound.count": 5} | MASTER_FIRST, **QUICK)
    assert [one.changes for one in held.suggestions] != [one.changes for one in answer.suggestions]


def test_readings_hold_the_plan_but_for_one_that_picks_at_random(searches):
    each = ys.fight(PACK, readings=True, **QUICK).readings.readings
    plans = {one.alternative.name: one.result.plan.changes for one in each if one.alternative.kind == "ruling"}
    assert plans.pop("party_target = random") == {} and all(plan == MASTER_FIRST for plan in plans.values())
    assert len(searches) == 1 and not any("party_plans" in name for name in plans)


def test_weights_holds_the_plan_for_every_purchase(searches):
    fight = {"include": ["eldritch-party"], "foes": PACK["foes"] | {"Master": {"attack": "D4", "hit_points": 70}}}
    planned = ys.weights(fight, runs=300, workers=1)
    pinned = ys.weights(fight, set=planned.baseline.plan.changes | USUAL_PLAY, runs=300, workers=1)
    assert len(searches) == 1 and planned.baseline.plan.changes
    assert [(one.name, one.gain) for one in planned.purchases] == [(one.name, one.gain) for one in pinned.purchases]


def test_a_build_takes_the_kill_order_of_the_hero_whose_place_it_takes():
    planned = ys.fight(PACK, runs=2).scenario
    assert matchup_for(planned.ruleset, planned, "Dwarf")(HEROES["Dwarf"], None) == planned.schedule
    assert planned.schedule != planned.as_written.schedule


def test_a_record_a_replay_and_a_sheet_follow_the_plan():
    assert ys.records(PACK, runs=200).fights["rounds"].mean() == pytest.approx(
        ys.fight(PACK, runs=200).rounds.mean.value
    )
    blows = [event for event in ys.replay(PACK, 0).events if event["kind"] == "attack" and event["actor"] in HEROES]
    assert blows[0]["target"] == "Master"
    told = str(ys.sheet(PACK)), str(ys.replay(PACK, 0)), card_html(ys.fight(PACK, runs=200))
    assert all("The heroes go for the Master first." in text for text in told)
