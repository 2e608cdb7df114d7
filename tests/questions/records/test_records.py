"""The records are the very fights that `fight` counts, and agree with each other and with the replays."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import generate
import pandas as pd
import pytest

import yarps_sim as ys
from yarps_sim.questions.records import question as module
from yarps_sim.questions.records.columns import TABLES

RUNS = 600
MIXED = {"foes.Orc.count": "D4+1", "foes.Ogre.arrives": 2}
CASES = [("ambush", MIXED), ("bandits", {}), ("coven", {}), ("long-day", {"encounters.Wood.foes.Wolf.count": 10})]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: case[0])
def both(request):
    scenario = ys.load(request.param[0]).set(request.param[1])
    return ys.records(scenario, runs=RUNS, seed=5), ys.fight(scenario, runs=RUNS, seed=5)


def test_fights_are_those_that_fight_counts(both):
    records, result = both
    fights = records.fights
    assert fights.fight.tolist() == list(range(RUNS))
    assert fights.outcome.value_counts().to_dict() == {name: result.count(name) for name in result.outcomes}
    assert fights.rounds.mean() == pytest.approx(result.rounds.mean.value)
    counts = [(fights.down > 0).sum(), (fights.dead > 0).sum(), fights.wipe.sum()]
    assert counts == [result.count(name) for name in ("any_down", "any_death", "wipe")]


def test_combatants_are_those_that_fight_counts(both):
    records, result = both
    for part in result.encounters or [result]:
        rows = records.combatants
        rows = rows[rows.encounter == part.title] if result.is_day else rows
        counts = rows.groupby(["side", "name"], observed=True)[["down", "dead"]].sum()
        assert rows.fight.nunique() == part.runs
        for risk in part.combatants:
            assert counts.loc[risk.side, risk.name].tolist() == [risk.counts["down"], risk.counts["dead"]]


def test_the_frames_agree_with_each_other(both):
    records, _ = both
    members, attacks = records.combatants, records.attacks
    assert records.rounds.groupby("fight").size().tolist() == records.fights.rounds.tolist()
    assert (members.fell_in.notna() == members.down).all()
    for column, role in (("dealt", "attacker"), ("taken", "target")):
        from_attacks = attacks.groupby(["fight", role], observed=False).damage.sum()
        assert members.groupby(["fight", "name"], observed=False)[column].sum().tolist() == from_attacks.tolist()


def test_a_row_leads_to_its_replay(both):
    records, _ = both
    for number in (0, 7, RUNS - 2):
        attacks, members = (frame[frame.fight == number] for frame in (records.attacks, records.combatants))
        told = records.replay(attacks.iloc[-1]).to_dict()
        assert [told[key] for key in ("outcome", "rounds")] == records.fights.loc[
            number, ["outcome", "rounds"]
        ].tolist()
        blows = [(e["round"], e["actor"], e["target"]) for e in told["events"] if e["kind"] == "attack"]
        assert blows == list(zip(attacks["round"], attacks.attacker, attacks.target, strict=True))
        falls = [e for e in reversed(told["events"]) if e["kind"] == "falls"]
        first_falls = {(e.get("encounter"), e["target"]): e["round"] for e in falls}
        fallen = members[members.down].to_dict("records")
        assert {(row.get("encounter"), row["name"]): row["fell_in"] for row in fallen} == first_falls


GENERATED = [generate.scenario(seed, system) for seed in range(2) for system in ("yarps", "eldritch")]


@pytest.mark.parametrize("scenario", ["yarps-evening", *GENERATED])
def test_listening_changes_no_fight(scenario):
    records, result = ys.records(scenario, runs=40), ys.fight(scenario, runs=40)
    counts = {name: result.count(name) for name in result.outcomes}
    assert records.fights.outcome.value_counts().to_dict() == counts
    assert len(records.rounds) == records.fights.rounds.sum() == round(40 * result.rounds.mean.value)
    members = records.combatants
    assert members.down.sum() == sum(sum(part.tally.under("down").values()) for part in result.encounters or [result])
    assert (members.fell_in.notna() == members.down).all() and (members.taken >= 0).all()
    assert members.dealt.sum() >= records.attacks.get("damage", pd.Series()).sum()
    assert repr(records) and all(records.chart(kind).title for kind in records.charts())
    assert ys.fight(scenario, runs=40, given="true").tallies == result._detailed_tallies


def test_a_study_can_claim_a_measure(tmp_path):
    section = {"command": "records", "scenario": "bandits", "runs": 500, "text": "After {settled} rounds."}
    study = {
        "title": "Inside",
        "sections": {"Course": {**section, "expect": ["comeback<50%", "Bandit.falls_first>0.5"]}},
    }
    ys.report(study, tmp_path / "a.html")
    assert ys.verify(tmp_path / "a.html").holds


def test_those_whom_a_rolled_count_leaves_out_have_no_row():
    orcs = ys.records("ambush", set=MIXED, runs=200).combatants.query("group == 'Orc'")
    assert set(orcs.groupby("fight").size()) == {2, 3, 4, 5}


def test_an_aura_counts_as_its_bearers_damage():
    members = ys.records("ambush", set={"foes.Ogre.traits": ["aura"]}, runs=200).combatants
    sums = members.groupby("side", observed=True)[["dealt", "taken"]].sum()
    assert sums.dealt["foes"] == sums.taken["party"]


@pytest.mark.parametrize("table", list(TABLES))
def test_a_file_made_in_pieces_by_workers_is_the_frame(table, tmp_path, monkeypatch):
    whole = ys.records("bandits", runs=300).to_frame(table)
    monkeypatch.setattr(module, "ROWS_AT_ONCE", len(whole) // 3)
    with ThreadPoolExecutor(1) as executor:
        records = ys.records("bandits", runs=300, executor=executor)
        for name in ("a.parquet", "a.csv"):
            records.save(tmp_path / name, table)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), whole, check_categorical=False)
    assert pd.read_csv(tmp_path / "a.csv", dtype={"fell_in": "Int32"}).to_csv() == whole.to_csv()
    assert [saved["rows"] for saved in records.saved] == [len(whole)] * 2


def test_fights_past_the_first_stretch_keep_their_numbers():
    schedule, fights = ys.load("duel").schedule, range(2**20 + 5, 2**20 + 9)
    for table in TABLES:
        assert set(module.record(table, schedule, 1, fights)["fight"].tolist()) == set(fights)


def test_a_failed_save_leaves_nothing(tmp_path, monkeypatch):
    records, frame = ys.records("duel", runs=100), module.Records._frame
    monkeypatch.setattr(module, "ROWS_AT_ONCE", 30)

    def stopped(self, table, columns):
        if columns["fight"][0]:
            raise KeyboardInterrupt
        return frame(self, table, columns)

    monkeypatch.setattr(module.Records, "_frame", stopped)
    with pytest.raises(KeyboardInterrupt):
        records.save(tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


def test_a_name_stays_text_in_a_spreadsheet(tmp_path):
    records = ys.records(ys.load("duel").overlay({"foes": {"=1+1": {"skills": {"Sword": "Good"}}}}), runs=5)
    records.save(tmp_path / "a.csv", "combatants")
    assert "'=1+1" in set(pd.read_csv(tmp_path / "a.csv").name) and "=1+1" in set(records.combatants.name)


def test_the_command(yarps):
    ran = yarps("records", "bandits", "--runs", 200, "-o", "a.csv", "--table", "rounds", "--json")
    assert json.loads(ran.out)["saved"] == [{"file": "a.csv", "table": "rounds", "rows": len(pd.read_csv("a.csv"))}]
    before = Path("a.csv").read_bytes()
    assert "already exists" in yarps("records", "bandits", "-o", "a.csv").err and Path("a.csv").read_bytes() == before
    assert "Wrote 20 rows of fights" in yarps("records", "bandits", "--runs", 20, "--csv", "a.csv", "--force").out
    assert ".csv or .parquet" in yarps("records", "bandits", "-o", "a.xlsx").err
    assert "Did you mean 'attacks'" in yarps("records", "bandits", "-o", "b.csv", "--table", "atacks").err


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: ys.records("duel", exact=True), "no exact form"),
        (lambda: ys.records("duel", runs=1e10), "limited to 1,000,000,000"),
        (lambda: ys.records("ambush", runs=1e7).attacks, "a frame is limited"),
        (lambda: ys.records("duel", runs=5).replay(5), "from 0 to 4"),
        (lambda: (few := ys.records("duel", runs=5)).replay(few.fights), "give one row"),
    ],
)
def test_mistakes(ask, message):
    with pytest.raises(ys.InputError, match=message):
        ask()
