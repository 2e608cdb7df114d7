from workloads import eldritch, fighter, yarps

import yarps_sim as ys


def test_most_at_risk_is_the_one_who_falls_most():
    result = ys.fight("ambush", runs=2000)
    worst = max((risk for risk in result.combatants if risk.side == "party"), key=lambda risk: risk.down.value)
    chart = result.chart("risk")
    assert chart.title.startswith("Archer is most at risk") and chart.labels[0] == worst.name == "Archer"
    assert chart.series["Dead"][0] == worst.dead.value
    assert chart.series["Down, not dead"][0] == worst.down.value - worst.dead.value


def test_the_table_of_risks_keeps_down_and_dead_apart():
    pools = dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
    hero = {"attack": "0", "toughness": 10, "death_margin": 4, **pools}
    result = ys.fight(eldritch({"Mira": hero}, {"Ogre": {"attack": "12", "hit_points": 9}}))
    grid = result.document().shown[1]
    assert grid.header[1:] == ["Down", "Dead", "Toughness left when his side wins"]
    assert grid.rows == [["Mira", "100%", "0%", ""], ["Ogre", "0%", "0%", "9.0"]]


def test_the_strongest_attacker_heads_the_chart_of_rolls():
    result = ys.fight(eldritch({"Mira": {"attack": "D6", "hit_points": 9}}, {"Ogre": {"attack": "9", "hit_points": 9}}))
    assert result.chart("threat").title == "Most threat: Ogre, 9.0 on average"


def test_a_stalemate_is_not_said_as_nobody_wins_over():
    tank = fighter("Fair", "unarmed", "heavy")
    verdict = ys.fight(yarps({"A": tank}, {"B": tank}), runs=500).document().verdict[0]
    assert verdict == "Stalemate: it ends with no winner over 99.2% of the time."
