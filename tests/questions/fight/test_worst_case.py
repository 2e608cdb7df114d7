import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.questions.fight import what_if, worst_case

ORCS = {"Orc": {"attack": "D4+3", "hit_points": 20, "count": 3, "phase": "D12"}}
# The page is the weakest, but the party loses only if Mira falls.
PARTY = {"Page": {"attack": "0", "hit_points": 32, "armour": "2"}, "Mira": {"attack": "20", "hit_points": 33}}
FIGHT = eldritch(PARTY, ORCS)


def test_the_worst_case_names_the_hero_whose_fall_loses_the_fight():
    result = ys.fight(FIGHT, runs=2000)
    alone = ys.fight(FIGHT, set={"foes.Orc.target": ["Mira", "weakest"]}, runs=result.focus.runs)
    assert result.focus.defeat == alone.defeat and alone.defeat.low > result.defeat.high
    assert ys.fight(FIGHT, set={"foes.Orc.target": "weakest"}, runs=500).defeat.value == 0
    assert f"it is {alone.danger}" in result.worst_case and "Risk to Mira" in result.worst_case
    focus = result.to_dict()["focus"]
    assert focus["victim"] == "Mira"
    assert ys.fight(FIGHT, set=focus["changes"], runs=result.focus.runs).defeat == alone.defeat


def test_it_is_picked_on_other_dice_and_from_fewer_runs(monkeypatch):
    picked, play = [], what_if.play

    def spy(work, laps, runs):
        play(work, laps, runs)
        picked.extend((lap.seed, lap.runners[0].runs) for lap in laps)

    monkeypatch.setattr(what_if, "play", spy)
    focus = ys.fight(FIGHT, runs=10_000, seed=3, workers=1).focus
    picking, reporting = [runs for seed, runs in picked if seed != 3], [runs for seed, runs in picked if seed == 3]
    assert len(picking) == 4 and max(picking) < focus.runs / 2
    assert (focus.seed, focus.runs) == (3, max(reporting))


def test_once_their_victim_is_down_the_foes_turn_to_the_weakest():
    as_it_was = {"rules.party_target": "random", "rules.initiative_ties": "spread"}
    focus = ys.fight("yarps-evening", set=as_it_was | {"foes.Lord.hits_to_down": 3}).focus
    assert (focus.target, focus.danger) == ("Mira", "deadly")
    assert focus.changes["encounters.Barrier.foes.Hill Archer.target"] == ["Mira", "weakest"]


def test_foes_who_name_someone_keep_him_and_those_with_a_tactic_keep_that():
    foes = {"Orc": ORCS["Orc"] | {"target": "Page"}, "Rat": ORCS["Orc"] | {"target": "random"}}
    changes = worst_case.focusing(ys.load(eldritch(PARTY, foes)), "Mira")
    assert changes == {"foes.Orc.target": ["Page", "Mira", "weakest"]}


@pytest.mark.parametrize("workers", [None, 1])
def test_the_foes_can_gang_up_on_a_guest_who_comes_twice(workers):
    wen = {"npc": True, "hit_points": 40}
    room = {"party": {"Wen": wen}, "foes": {"Orc": ORCS["Orc"]}, "loses": "Wen.down"}
    party = {"Page": {"attack": "10", "hit_points": 39, "armour": "20"}}
    day = {"system": "eldritch", "party": party, "encounters": {"Hall": room, "Yard": room}}
    result = ys.fight(day, runs=1000, workers=workers)
    assert result.focus.target == "Wen" and "Risk to Wen" in result.worst_case


def test_an_exact_answer_has_an_exact_worst_case():
    result = ys.fight("bandits")
    targets = ("weakest", "sensible", ["Kenji", "weakest"], ["Samurai", "weakest"])
    each = [ys.fight("bandits", set={"foes.*.target": target}) for target in targets]
    assert result.focus.runs is None
    assert result.focus.defeat.value == pytest.approx(max(fight.defeat.value for fight in each))
