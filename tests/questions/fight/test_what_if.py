import json

import pytest
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.fight.what_if import WhatIf
from yarps_sim.questions.shared.play_changes import at_random
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import read_settings

USUAL_PLAY = {"rules.party_plans": False}
BOLT = {"name": "Bolt", "effect": "harm", "cost": 1}
FIREBALL = {"name": "Fireball", "effect": "harm", "attack_kind": "area", "cost": 2}
MAGE = {"abilities": ["Arcanum D12 > Mystic D12", "Willpower D12"], "attack": "1", "toughness": 30}
SWARM = eldritch({"Mira": MAGE | {"spells": [BOLT, FIREBALL]}}, {"Rat": {"attack": "D6", "hit_points": 6, "count": 8}})
# The hounds flee with their master, who does too little harm to come first by menace.
PACK = eldritch(
    HEROES,
    {"Master": {"attack": "D4", "hit_points": 25}, "Hound": ORC | {"count": 9, "flees": "Master.down"}},
)


def rows(result):
    return {row.name: row for row in result.what_if}


def test_the_row_without_the_plan_warns_of_the_trick():
    result = ys.fight(PACK, runs=1000)
    unplanned = rows(result)["unplanned"]
    assert unplanned.words == "If they go for the Hounds first" and unplanned in result.turns_on
    assert result.defeat.high < 0.05 < 0.3 < unplanned.result.defeat.low and "better_play" not in rows(result)
    assert rows(ys.fight(SWARM, runs=300))["unplanned"].words == "If Mira casts spells as listed"


def test_for_heroes_who_do_not_plan_better_play_is_the_plan():
    result, planned = ys.fight(PACK, runs=1000, set=USUAL_PLAY), ys.fight(PACK, runs=1000)
    better = rows(result)["better_play"]
    assert better.words == "The heroes go for the Master first" and better in result.turns_on
    assert (better.changes, better.result.rounds) == (planned.plan.changes, planned.rounds)
    assert "unplanned" not in rows(result)


def test_where_no_plan_helps_the_row_changes_nothing_and_is_not_shown():
    result = ys.fight(PACK, runs=1000, set={"foes.Hound.count": 1, **USUAL_PLAY})
    better = rows(result)["better_play"]
    assert better.changes == {} and better.result.defeat == result.defeat and better not in result.turns_on
    assert "unplanned" not in rows(ys.fight(PACK, runs=1000, set={"foes.Hound.count": 1}))


def test_careless_heroes_have_no_plan_for_their_spells_either():
    careless = rows(ys.fight(SWARM, runs=300))["careless_play"]
    assert careless.result.plan.changes == {} and careless.changes["rules.party_plans"] is False


@pytest.mark.parametrize("scenario", [PACK, PACK | {"rules": {"party_plans": False}}, "yarps-evening"])
def test_each_row_is_the_fight_that_its_changes_give(scenario):
    figures = ys.fight(scenario, runs=600, seed=4).to_dict()
    assert [row["name"] for row in figures["what_if"]][-3:] == ["careless_play", "worst_case", "foes_first"]
    assert figures["focus"] == figures["what_if"][-2]["result"]
    for row in figures["what_if"]:
        typed = read_settings([f"{path}={written(value)}" for path, value in row["changes"].items()])
        again = ys.fight(scenario, runs=600, seed=4, set=typed)
        assert [again.measure(name).to_dict() for name in ("defeat", "any_down")] == [
            row["result"][name] for name in ("defeat", "any_down")
        ]


def test_the_spells_of_a_row_can_be_typed_after_set(yarps, tmp_path):
    (tmp_path / "swarm.toml").write_text(ys.load(SWARM).to_toml(), encoding="utf-8")
    better = rows(ys.fight(SWARM, runs=300, set=USUAL_PLAY))["better_play"]
    ((path, spells),) = better.changes.items()
    typed = yarps("fight", "swarm.toml", "--runs", 300, "--set", f"{path}={json.dumps(spells)}")
    assert better.result.danger_reason in typed.out


def test_careless_heroes_forget_their_own_targets_too():
    careless = rows(ys.fight(PACK, runs=300, set={"party.*.target": "Master"}))["careless_play"]
    assert careless.result.defeat == ys.fight(PACK, runs=300, set={"rules.party_target": "random"}).defeat


def test_careless_heroes_forget_a_target_that_they_have_gained():
    den = {"foes": PACK["foes"], "gains": {"Archer": {"target": "Master"}}}
    day = {"system": "eldritch", "party": HEROES, "encounters": {"Road": {"foes": {"Orc": ORC}}, "Den": den}}
    careless = ys.load(day).set(at_random(ys.load(day), PARTY))
    assert {(picks.named, picks.tactic) for picks in careless.targetings[1][PARTY].values()} == {((), "random")}


def test_a_row_that_cannot_change_the_fight_does_not_apply():
    assert list(rows(ys.fight("mirror"))) == ["foes_first"]
    assert ys.fight("mirror", set={"rules.initiative_ties": "foes"}).to_dict()["what_if"] == []


def test_a_row_is_shown_for_another_label_or_five_points_of_defeats():
    seen = set()
    for count in range(2, 8):
        result = ys.fight("bandits", set={"foes.Bandit.count": count}, runs=2000)
        for row in (row for row in result.what_if if row.name in ("careless_play", "foes_first")):
            case = row.result.danger != result.danger, abs(row.result.defeat.value - result.defeat.value) > 0.05
            assert (row in result.turns_on) == any(case)
            seen.add(case)
    assert seen >= {(False, False), (False, True), (True, False)}


def test_the_rows_are_a_frame():
    result = ys.fight(PACK, runs=300)
    defeats = result.to_frame("what_if").query("measure == 'defeat'")
    assert dict(zip(defeats["name"], defeats["value"], strict=True)) == {
        row.name: row.result.defeat.value for row in result.what_if
    }


def test_a_row_with_more_defeats_says_what_the_party_gains():
    verdict = ys.fight("ambush", runs=4000, set=USUAL_PLAY)
    ogre_first = ys.fight("ambush", runs=4000, set={"party.*.target": "Ogre"})
    assert WhatIf("better_play", "", {}, ogre_first).gain_despite_defeats(verdict) == "fewer die"
    assert "(fewer" not in str(ys.fight(PACK, runs=1000, set=USUAL_PLAY).first_screen())
