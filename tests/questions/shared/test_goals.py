import pytest
from workloads import eldritch

import yarps_sim as ys

ORCS = {"foes.Orc.count": range(3, 8)}


def test_a_goal_may_name_a_hero():
    tuned = ys.tune("orcs", ORCS, "archer.dead<=1.5%", runs=8000)
    archer = next(risk for risk in tuned.result.combatants if risk.name == "Archer")
    assert tuned.value == 5 and tuned.to_dict()["values"][2]["Archer.dead"] == archer.dead.to_dict()
    assert tuned.verdict[0].startswith("Orc ×5 is the last value shown to keep archer.dead<=1.5% (Archer dies ")
    assert ys.tune("orcs", ORCS, "Shieldbearer.dead<=1.5%", runs=8000).value > 5
    assert ys.tune("orcs", ORCS, "Archer.down<=1.5%", runs=8000).value < 5


def test_a_sweep_says_which_cells_keep_the_goal():
    swept = ys.sweep("orcs", ORCS, "Archer.dead<=1.5%", runs=8000)
    assert list(swept.to_frame("wide").status) == ["kept"] * 3 + ["broken"] * 2
    assert list(swept.to_frame("wide")["Archer.dead"]) == [cell.result.heroes[0].dead.value for cell in swept.cells]
    assert swept.chart().title.startswith("Archer dies ") and "kept in 3 of 5 cells" in str(swept)


def test_a_group_is_judged_by_its_member_most_at_risk():
    ogre = {"attack": "9", "hit_points": 9, "phase": "D12", "target": "first"}
    table = eldritch({"Guard": {"attack": "9", "hit_points": 5, "count": 2}}, {"Ogre": ogre})
    statuses = [
        ys.sweep(table, "foes.Ogre.count=1", f"{who}.down<=60%", runs=100).statuses[0]
        for who in ("Guard", "Guard 1", "Guard 2")
    ]
    assert statuses == ["broken", "broken", "kept"]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("Archr.dead<=2%", "Did you mean 'Archer'"),
        ("Archer.died<=2%", "Allowed: down, dead"),
        ("Orc.dead<=2%", "unknown hero"),
        ("Archer<=2%", "like Mira.dead"),
        ("Archer.dead<=2", "5%"),
        (["defeat<=5%"] * 21, "at most 20"),
    ],
)
def test_a_bad_goal_is_refused(goal, message):
    with pytest.raises(ys.InputError, match=message):
        ys.adjust("orcs", goal)


def test_every_answer_to_a_goal_gives_the_label_and_the_defeats():
    """She always falls, and never dies."""
    lost = eldritch({"Mira": {"attack": "0", "toughness": 2}}, {"Ogre": {"attack": "1", "hit_points": 9}})
    goal, vary = "Mira.dead<=12%", {"foes.Ogre.hit_points": [9, 10, 11, 12]}
    adjusted, tuned = ys.adjust(lost, goal), ys.tune(lost, vary, goal)
    for verdict in (adjusted.verdict, tuned.verdict):
        assert "defeat 100%; the fight is overwhelming" in verdict[0] and "No change is needed" not in verdict[0]
        assert verdict[1].startswith("But the goal does not make it safe")
    swept = ys.sweep(lost, vary, goal)
    matrix = ys.sweep(lost, vary | {"party.Mira.attack": ["0", "0+0", "0*1", "0*2"]}, goal)
    assert "the worst is overwhelming, and the most defeats are 100%" in swept.to_markdown()
    assert "| Defeat" in swept.to_markdown() and "overwhelming, 100%" in matrix.to_markdown()
    for figures in (adjusted.to_dict()["baseline"], *tuned.to_dict()["values"], swept.to_dict()["cells"][0]["result"]):
        assert (figures["danger"], figures["defeat"]["value"]) == ("overwhelming", 1)
    for answer in (adjusted, tuned, swept):
        assert "defeat" in set(answer.to_frame().measure) and set(answer.to_frame().danger) == {"overwhelming"}
    assert "does not make it safe" not in ys.adjust(lost, "defeat>=50%").to_markdown()
