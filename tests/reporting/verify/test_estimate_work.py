"""A stranger's report is refused before the work that it asks for is begun."""

import pytest
from forgery import restamp

import yarps_sim as ys
from yarps_sim.reporting.verify import estimate_work
from yarps_sim.sampling.workers import Job
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.observers import watching

GRUNT = {"attack": "D6", "hit_points": 9}
DUEL = {"system": "eldritch", "party": {"A": GRUNT}, "foes": {"B": GRUNT}}
BOMBER = {**GRUNT, "count": 250, "attacks": 100, "attack_kind": "area"}
CAMPAIGN = {
    "system": "eldritch",
    "party": {"A": GRUNT},
    "encounters": {f"Day {n}": {"foes": {"B": {**GRUNT, "count": 20}}} for n in range(100)},
}


@pytest.fixture
def path(tmp_path):
    section = {"command": "fight", "scenario": DUEL, "runs": 10, "charts": []}
    ys.report({"sections": {"a": section}}, tmp_path / "out.md")
    return tmp_path / "out.md"


@pytest.mark.parametrize(
    ("scenario", "section"),
    [
        (CAMPAIGN, {"command": "sweep", "vary": {"party.A.hit_points": "1..2000"}, "runs": 1}),
        ({**DUEL, "party": {"A": BOMBER}, "foes": {"B": BOMBER}}, {"command": "replay", "run": 0}),
        (DUEL, {"command": "fight", "runs": 1, "set": {"party.A": BOMBER, "foes.B": BOMBER}}),
        (DUEL, {"command": "fight", "runs": "1e13"}),
        ({**DUEL, "rules": {"max_rounds": 10_000}}, {"command": "fight", "runs": "1e10"}),
        (None, {"command": "roll", "expression": "100D6", "runs": "1e13"}),
    ],
)
def test_too_much_work_is_refused_first(path, scenario, section, monkeypatch):
    named = {"scenario": "1-a.toml"} if scenario else {}
    inputs = {"study.toml": to_toml({"sections": {"a": section | named}}), "1-a.toml": to_toml(scenario or {})}
    restamp(path, lambda stamp: stamp.update(inputs=inputs))
    monkeypatch.setattr(Job, "run", lambda job: pytest.fail("Work was begun."))
    made = []

    def count(scenario):
        made.append(None)
        assert len(made) < 5

    with watching(count), pytest.raises(ys.TooLarge, match="no_limit=True"):
        ys.verify(path, workers=1)


def test_values_that_make_fights_large_are_counted_as_they_come(tmp_path, monkeypatch):
    section = {"command": "sweep", "scenario": DUEL, "vary": {"foes.B.count": "30..40"}, "runs": 2, "charts": []}
    ys.report({"sections": {"a": section}}, tmp_path / "out.md", workers=1)
    monkeypatch.setattr(estimate_work, "MOST_COMBATANTS", 200)
    with pytest.raises(ys.TooLarge, match="200 combatants"):
        ys.verify(tmp_path / "out.md", workers=1)


def test_a_reader_can_say_to_go_on(path, yarps, monkeypatch):
    monkeypatch.setattr(estimate_work, "MOST_SECONDS", 0)
    assert yarps("verify", path).code == 2
    assert yarps("verify", path, "--no-limit").code == 0
