"""The measures of a fight's course, against the same worked out from the records."""

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.course import tally as course_tally
from yarps_sim.stats.ratios import ratio_of_totals

RUNS = 3000


@pytest.fixture(scope="module", params=["ambush", "bandits"])
def records(request):
    return ys.records(request.param, runs=RUNS)


def leads(records):
    """After each round that a fight outlasts."""
    rounds = records.rounds.merge(records.fights, on="fight").query("round < rounds")
    party, foes = (rounds[f"{side}_life"] * 1000 // rounds[f"{side}_full"] for side in ("party", "foes"))
    return rounds.assign(lead=party - foes, won=rounds.outcome == "party")


def test_shares_of_damage_and_first_falls(records):
    for _, side in records.combatants.groupby("side", observed=True):
        first = (side.fell_in == side.groupby("fight").fell_in.transform("min")).fillna(False).astype(int)
        side = side.assign(first=(first / first.groupby(side.fight).transform("sum")).fillna(0))
        for column in ("name", "group"):
            for name, rows in side.groupby(column, observed=True):
                share, falls = (records.course.measure(f"{name}.{what}") for what in ("damage_share", "falls_first"))
                assert share.value == pytest.approx(rows.dealt.sum() / side.dealt.sum())
                assert falls.value == pytest.approx(rows["first"].sum() / RUNS)


def test_comebacks(records):
    behind = leads(records).query("(outcome == 'party' and lead <= -250) or (outcome == 'foes' and lead >= 250)")
    assert 0 < records.course.comeback.value == behind.fight.nunique() / RUNS


def test_the_round_by_which_it_is_settled(records):
    wins = (records.fights.outcome == "party").mean()
    right = [max(wins, 1 - wins)]
    for _, rows in leads(records).groupby("round"):
        right.append(1 - min(((rows.lead >= level) != rows.won).sum() for level in range(-1000, 1021, 20)) / RUNS)
    assert [chance.value for chance in records.course.by_round()["foretold"]] == pytest.approx([*right, 1])
    settled = records.course.settled
    assert np.interp(settled.value, range(len(right) + 1), [*right, 1]) == pytest.approx(0.95)
    assert settled.low < settled.value < settled.high


def test_the_chart_ends_on_the_life_that_is_left(records):
    last = records.rounds.groupby("fight").last()
    curve = records.course.by_round()["party_life"]
    assert curve[0].value == 1
    assert curve[-1].value == pytest.approx((last.party_life / last.party_full).mean(), abs=1e-3)
    assert all(records.chart(kind).title for kind in records.charts())
    assert (records.chart().levels, records.chart().level_label) == ([0.95], "All but settled (95%)")


def test_a_foregone_fight_is_settled_from_the_start_and_a_few_fights_say_nothing():
    assert ys.records("orcs", set={"foes.Orc.count": 1}, runs=500).course.settled.high == 0
    assert "too few" in repr(ys.records("ambush", runs=10))


def test_foes_who_are_still_to_arrive_are_not_behind():
    rounds = ys.records("ambush", set={"foes.Ogre.arrives": 3}, runs=20).rounds.query("round == 1")
    assert (rounds.foes_life == rounds.foes_full).all() and (rounds.foes_standing == 5).all()


def test_how_the_fights_are_cut_up_changes_nothing(monkeypatch):
    whole = ys.records("bandits", runs=500).to_dict()
    monkeypatch.setattr(course_tally, "MOST_ROUNDS_KEPT", 13_000)
    assert ys.records("bandits", runs=500).to_dict() == whole


def test_each_encounter_of_a_series_has_its_own_course():
    records = ys.records("long-day", set={"encounters.Wood.foes.Wolf.count": 10}, runs=RUNS // 5)
    reached = records.combatants.groupby("encounter", observed=True).fight.nunique()
    assert {name: course.runs for name, course in records.courses.items()} == reached.to_dict()
    assert records.courses["Gate"].by_round()["party_life"][0].value < 1


@pytest.mark.parametrize("chance", [0.01, 0.5])
def test_a_shares_interval_covers_it(chance):
    rng, covered = np.random.default_rng(1), 0
    for _ in range(600):
        dealt, others = rng.poisson(10, 200) * (rng.random(200) < chance), rng.poisson(10, 200)
        whole = dealt + others
        found = ratio_of_totals(dealt.sum(), whole.sum(), dealt @ dealt, dealt @ whole, whole @ whole)
        covered += found.low <= chance / (1 + chance) <= found.high
    assert covered >= 0.93 * 600


def test_fight_follows_the_course_only_when_asked(monkeypatch):
    expected = ys.records("bandits", runs=500).course.comeback
    with monkeypatch.context() as patched:
        patched.delattr(course_tally, "_Follower")
        result = ys.fight("bandits", runs=500)
        assert repr(result) and "comeback" not in result.to_dict()
    assert result.measure("comeback") == expected


def test_in_a_sweep_and_its_goal():
    names = ["settled", "hero.damage share", "foes.Rival.falls_first"]
    sweep = ys.sweep("mirror", {"party.Hero.armour": ["none", "plate"]}, "comeback>=1%", names, runs=500)
    course = ys.records("mirror", set={"party.Hero.armour": "plate"}, runs=500).course
    row, figures = sweep.rows("wide")[1], sweep.to_dict()["cells"][1]["result"]
    for name in ("settled", "comeback", "Hero.damage_share", "Rival.falls_first"):
        assert row[name] == course.measure(name).value and sweep.chart(name).percent == (name != "settled")
    assert figures["combatants"][1]["falls_first"]["value"] == row["Rival.falls_first"]
    assert "all but settled after" in repr(sweep)


def test_in_the_goals_of_tune_and_adjust():
    tuning = ys.tune("orcs", {"foes.Orc.count": [1, 8]}, "Archer.falls_first<=10%", runs=1000)
    assert tuning.value == 1 and tuning.next_broken.value == 8 and "Archer falls first" in repr(tuning)
    adjusted = ys.adjust("mirror", "settled<=1", runs=1000)
    assert adjusted.suggestions and all(
        suggestion.result.measure("settled").value <= 1 for suggestion in adjusted.suggestions
    )


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("orcs", {"measures": "comebak"}, "Did you mean 'comeback'"),
        ("orcs", {"goal": "Ork.damage_share<=5%"}, "Did you mean 'Orc'"),
        ("orcs", {"goal": "comeback<=5%", "exact": True}, "exact"),
        ("long-day", {"goal": "settled<=3"}, "each encounter"),
    ],
)
def test_mistakes(name, arguments, message):
    with pytest.raises(ys.InputError, match=message):
        ys.sweep(name, {"foes.Orc.count": [1, 2]}, **arguments)


def test_no_sentence_speaks_of_a_round_0():
    as_it_was = {"rules.party_target": "random", "rules.initiative_ties": "spread", "foes.Lord.hits_to_down": 3}
    told = " ".join(ys.records("yarps-evening", runs=1000, set=as_it_was).to_markdown().split())
    assert "perhaps from the start" in told and "round 0" not in told
