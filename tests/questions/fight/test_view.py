from workloads import eldritch, fighter, yarps

import yarps_sim as ys
from yarps_sim.questions.fight.view import group_risks, risks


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
    grid = result.document().shown[2]
    assert grid.header[1:] == ["Down", "Dead", "Toughness left when their side wins"]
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


def test_how_often_each_trait_fired_and_plainly_if_it_never_did():
    """The troll is hurt before its turns in rounds 1 and 2, and dies in round 3 with nobody beside it."""
    mira = {"attack": "5", "hit_points": 9, "phase": "D12", "traits": ["riposte"]}
    troll = {"attack": "1", "hit_points": 13, "traits": {"regeneration": 1}}
    for runs in (None, 50):
        result = ys.fight(eldritch({"Mira": mira}, {"Troll": troll}), runs=runs)
        assert result.to_dict()["traits"] == {"riposte": 0, "regeneration": 2}
        assert result.rows("traits")[1] == {"trait": "regeneration", "mean": 2}
        assert "Never fired in any of these fights: riposte." in result.first_screen().verdict
        assert "Regeneration fired 2.0 times a fight." in str(result)
    assert "Cleave never fired." in str(ys.compare("mirror", "rules.cleave=true", runs=50))


def test_a_day_shows_what_the_party_has_on_reaching_each_encounter():
    ogre = {"foes": {"Ogre": {"attack": "6", "hit_points": 9, "phase": "D12"}}}
    fall = {"hazard": {"check": "Agility", "against": "100", "damage": "2"}, "notes": "A long drop."}
    encounters = {"Ford": ogre, "Cliff": fall, "Gate": ogre | {"rest": {"toughness": 1}}}
    party = {"Mira": {"attack": "9", "hit_points": 20, "start": {"toughness": 18}}}
    day = ys.fight({"system": "eldritch", "party": party, "encounters": encounters}, runs=50)
    rows = day.to_frame("start").query("stat == 'toughness'")
    assert (list(rows["mean"]), set(rows.full)) == ([18, 12, 11], {20})
    assert "60% Toughness" in str(day) and "Cliff: A long drop." in str(day)
    assert "Cliff: Each of the party checks Agility against 100. A failure does 2 damage to them." in str(day)
    assert "rounds" not in " ".join(day.encounters[1].document().verdict)


def test_the_risk_to_one_of_a_rolled_number_is_the_risk_when_he_is_there():
    rats = {"attack": "0", "hit_points": 1, "count": "D4"}
    result = ys.fight(eldritch({"Mira": {"attack": "9", "hit_points": 9}}, {"Rat": rats}), runs=4000)
    _, name, _, chances = group_risks(result)[1]
    assert name == "Rat ×(D4)" and chances["dead"].value > 0.95


def test_warnings_and_what_was_assumed_are_on_the_first_screen():
    wall = {"attack": "1", "hit_points": 9, "armour": "20", "assumed": ["It stands still."]}
    result = ys.fight(eldritch({"Mira": {"attack": "D6", "hit_points": 9}}, {"Wall": wall, "Gate": wall}), runs=50)
    lines = result.first_screen().verdict
    assert result.scenario.warnings()[0] in lines and "Assumed for Wall and Gate: It stands still." in lines


def test_the_life_left_to_a_rolled_number_is_the_mean_over_all_who_were_there():
    rats = {"attack": "9", "hit_points": 10, "count": "D2", "phase": "D4"}
    mira = {"attack": "6", "hit_points": 5, "phase": "D12"}
    grid = risks(ys.fight(eldritch({"Mira": mira}, {"Rat": rats})))
    # She strikes once. A lone rat keeps 4, and a pair keep 14 between them.
    assert grid.rows[1][0] == "Rat ×(D2)" and grid.rows[1][-1] == f"{(4 + 14) / 3:.1f}"
