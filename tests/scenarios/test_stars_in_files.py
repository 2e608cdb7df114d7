"""A `*` in a file stands for every name there, however the file is laid over a scenario."""

import tomllib

import pytest

import yarps_sim as ys
from yarps_sim.scenarios.scenario import load_changed

CASES = [
    ("ambush", '[party."*"]\narmour = "plate"', {"party.*.armour": "plate"}),
    ("ambush", '[foes."*"]\ntraits.cleave = true', {"foes.*.traits.cleave": True}),
    ("abbey", 'party.Ysolde.spells."*".cost = 1', {"party.Ysolde.spells.*.cost": 1}),
    ("ambush", 'rules.weapons."*".harm = 5', {"rules.weapons.*.harm": 5}),
    ("bandits", '[party."*"]\ntarget = "random"', {"party.*.target": "random"}),
    ("long-day", '[foes."*"]\ncount = 1', {"foes.*.count": 1}),
    ("evening", '[encounters."*".Foes."*"]\narmour = "plate"', {"foes.*.armour": "plate"}),  # it has a hazard
    ("long-day", '[encounters."*".party."*"]\narmour = "none"', {"encounters.*.party.*.armour": "none"}),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "change.toml"


@pytest.mark.parametrize(("example", "text", "changes"), CASES)
def test_it_does_what_the_path_does(example, text, changes, file):
    file.write_text(text)
    scenario = ys.load(example)
    wanted = scenario.set(changes).schedule
    assert wanted != scenario.schedule
    assert scenario.overlay(file).schedule == wanted
    assert load_changed(example, [file], None).schedule == wanted
    assert ys.load({"include": [example, str(file)]}).schedule == wanted
    assert ys.load({"include": [example], **tomllib.loads(text)}).schedule == wanted


OWN_FIRST = """
party.Gegdin.armour = "none"
party.Ida = { attack = "D6", hit_points = 9 }
party."*".armour = "plate"
"""


def test_it_reaches_those_whom_the_file_adds_and_gives_way_to_a_name(file):
    file.write_text(OWN_FIRST)
    armour = {hero.name: hero.entry["armour"] for hero in ys.load("ambush").overlay(file).party}
    assert armour.pop("Gegdin") == "none" and "Ida" in armour and set(armour.values()) == {"plate"}


def test_a_study_gives_what_compare_gives(file, tmp_path):
    file.write_text(OWN_FIRST)
    section = {"scenario": "ambush", "runs": 200, "charts": []}
    sections = {
        "variant": {"command": "compare", "variants": [str(file)], **section},
        "rules": {"command": "fight", "rules": [str(file)], **section},
    }
    found = ys.report({"sections": sections}, tmp_path / "out.md", workers=1).sections
    wanted = ys.compare("ambush", [file], runs=200, workers=1).to_dict()["variants"][0]["result"]["rounds"]
    assert found["variant"]["variants"][0]["result"]["rounds"] == found["rules"]["rounds"] == wanted


@pytest.mark.parametrize(
    ("source", "problem"),
    [("ambush", r"change\.toml: party\.Gegdin\.armuor: unknown key"), ({"system": "eldritch"}, "nobody here")],
)
def test_a_mistake_names_its_cause(source, problem, file):
    file.write_text('[party."*"]\narmuor = "plate"')
    with pytest.raises(ys.InputError, match=problem):
        ys.load(source).overlay(file)
