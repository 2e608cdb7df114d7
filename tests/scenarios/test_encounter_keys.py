"""One declaration is all that a new key of an encounter needs."""

import shutil
import subprocess
import sys
from pathlib import Path

import yarps_sim as ys

TRIAL_KEY = """
    fog: Annotated[int, whole(0, 9), EncounterKey([Control((), "Fog", blank="0")], lambda n, _: [f"Fog: {n}."])] = 0
"""
USES = """
import yarps_sim as ys
from yarps_sim.app import page
from yarps_sim.app.drafts import edits
from yarps_sim.app.drafts.draft import Draft

fight = ys.load("ambush").to_dict() | {"fog": 2}
assert ys.load(fight).encounters[0].circumstances.fog == 2
assert "Fog: 3." in ys.load(fight).set({"fog": 3}).encounters[0].sentences()
assert edits.add_encounter(Draft(fight), is_hazard=False).table["encounters"]["First fight"]["fog"] == 2

foes = {"foes": fight.pop("foes")}
day = ys.load(fight | {"encounters": {"Ford": foes, "Hill": foes}}).set({"encounters.Hill.fog": 5})
assert [encounter.circumstances.fog for encounter in day.encounters] == [2, 5]

html = page.act({"state": Draft(day.to_dict()).to_json(), "view": {}, "action": {"do": "show"}})["html"]
assert html.count(">Fog</label>") == 3 and 'value="" placeholder="2"' in html and 'value="5" placeholder="2"' in html

try:
    day.set({"encounters.Hill.fog": 10})
except ys.InputError as error:
    print(*error.path)
"""


def test_a_trial_key_is_read_set_inherited_told_and_offered_on_the_page(tmp_path):
    package = shutil.copytree(Path(ys.__file__).parent, tmp_path / "yarps_sim")
    keys = package / "scenarios" / "encounter_keys.py"
    text = keys.read_text(encoding="utf-8")
    keys.write_text(text.replace("\n    notes: ", f"{TRIAL_KEY}    notes: "), encoding="utf-8")
    done = subprocess.run([sys.executable, "-c", USES], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout) == ("", "encounters Hill fog\n")


def test_notes_are_not_inherited_and_a_hazard_tells_no_circumstances():
    table = ys.load("ambush").to_dict() | {"notes": "At dusk", "distance": 1}
    pit = {"hazard": {"check": "Agility", "against": "moderate", "damage": "D6"}}
    table["encounters"] = {"Ford": {"foes": table.pop("foes")}, "Pit": pit}
    ford, pit = ys.load(table).encounters
    assert ford.circumstances.notes == ""
    assert "They start apart: no melee before round 2." in ford.sentences()
    assert list(pit.sentences()) == []
