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


def test_the_sentences_and_titles_quote_the_right_figures():
    even = ys.fight("duel", set={"party.Samurai.attributes.Speed": 0})
    assert "The party wins 76.9% when it goes first on ties, and 23.1% when the foes do." in str(even)
    assert "9 in 10 are over by round 1." in str(even)
    assert "9 in 10 are over by round 4." in str(ys.fight("duel", set={"rules.table.1": 3}))
    ogre = {"attack": "8", "hit_points": 30, "phase": "D12"}
    won = ys.fight(eldritch({"Mira": {"attack": "30", "hit_points": 9, "armour": "6"}}, {"Ogre": ogre}))
    assert won.chart("fallen").title == "Most often 0 party members down; none in 100% of fights"
    assert won.chart("flow").title == "25.0% of the threat against the party reaches Toughness"
