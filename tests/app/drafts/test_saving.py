"""Nothing in a file is dropped or changed by passing through the page, and what is saved is what was shown."""

import json
import random
import tomllib
from pathlib import Path

import generate
import pytest

import yarps_sim as ys
from yarps_sim.app.drafts.opening import examples
from yarps_sim.scenarios.files.finding import bundled
from yarps_sim.scenarios.files.write_toml import to_toml

TOMORROW = """\
# Tomorrow's fight
System = "eldritch"
include = ["eldritch-party"]   # our four
rosters = ["eldritch-bestiary", { file = "mine.csv", columns = { Life = "hit_points" } }]
retreat.foes = 0.3

[rules]
weapons.maul = { chain = "Melee > Bludgeons > Maul", harm = 4 }

[bestiary.Unused]
attack = "D4"

[foes.Orc]
count = 3   # or four

[foes.Boss]
from = "Ogre"
Armor = "plate"

[foes.Thug]
"""


@pytest.fixture
def tomorrow(gm, tmp_path):
    (tmp_path / "tomorrow.toml").write_text(TOMORROW)
    (tmp_path / "mine.csv").write_text("name,attack,Life\nThug,D8,11\n")
    return gm.do("open_file", name="tomorrow.toml")


def saved(gm, name="saved"):
    """The file's text, once the command line is seen to read in it the fights that the page shows."""
    gm.do("save", name=name, replacing=True)
    path = gm.folder.path / f"{name}.toml"
    assert ys.load(path).schedule == gm.draft.scenario().schedule
    return path.read_bytes().decode()


@pytest.mark.parametrize("name", examples())
def test_an_example_comes_back_as_it_was_written(gm, name):
    assert gm.do("open_example", name=name).download() == bundled(".toml")[name].read_bytes().decode()


def test_windows_line_ends_and_a_byte_order_mark_come_back(gm):
    text = "\ufeff" + bundled(".toml")["duel"].read_text().replace("\n", "\r\n")
    assert gm.choose("open_chosen", {"duel.toml": text}).download() == text


def test_one_change_alters_one_line(tomorrow):
    assert saved(tomorrow.click("One more Orc")) == TOMORROW.replace("count = 3", "count = 4")


def test_a_change_to_an_included_hero_is_laid_over_him(tomorrow):
    text = saved(tomorrow.click("Gegdin").fill("Armour", "Plate (D10)"))
    assert tomllib.loads(text) == tomllib.loads(TOMORROW) | {"party": {"Gegdin": {"armour": "plate"}}}


def test_taking_out_an_included_hero_writes_out_the_others_and_keeps_all_else(tomorrow):
    text = saved(tomorrow.click("Remove Archer"))
    table, before = tomllib.loads(text), tomllib.loads(TOMORROW)
    assert list(table["party"]) == ["Gegdin", "Swordsman", "Shieldbearer"] and "include" not in table
    assert all(table[key] == before[key] for key in ("rosters", "retreat", "rules", "bestiary", "foes"))
    assert "# Tomorrow's fight" in text and "# or four" in text


def test_removing_a_monster_keeps_the_comment_above_the_next(gm):
    text = 'include = ["yarps-party"]\n[foes.A]\nweapon = "spear"\n# the leader\n[foes.B]\nweapon = "sword"\n'
    assert "# the leader" in gm.choose("open_chosen", {"a.toml": text}).click("Remove A").download()


def test_a_renamed_monster_keeps_its_numbers_its_place_and_the_comments(tomorrow):
    text = saved(tomorrow.click("Orc").fill("Name", "Raider"))
    assert list(tomllib.loads(text)["foes"]) == ["Raider", "Boss", "Thug"] and "# or four" in text
    assert tomorrow.table["foes"]["Raider"]["attack"] == "2D6+1"


def test_an_orc_of_his_own_takes_nothing_from_the_rosters_orc(tomorrow):
    tomorrow.click("Remove Orc").click("New monster").fill("Name", "Orc").fill("Threat dice", "4D12")
    assert tomorrow.table["foes"]["Orc"] == {"attack": "4D12", "hit_points": 15}
    saved(tomorrow)
    orc = next(own for own in ys.load(tomorrow.folder.path / "saved.toml").encounters[0].sides[1] if own.name == "Orc")
    assert orc.entry == {"attack": "4D12", "hit_points": 15}


def test_a_file_stands_alone_where_what_it_names_has_changed(tomorrow):
    (tomorrow.folder.path / "mine.csv").write_text("name,attack,Life\nThug,D8,99\n")
    assert "rosters" not in saved(tomorrow) and tomorrow.table["foes"]["Thug"]["hit_points"] in ("11", 11)


def test_saving_over_the_file_that_it_includes_loses_nobody(gm, tmp_path):
    (tmp_path / "ours.toml").write_bytes(bundled(".toml")["yarps-party"].read_bytes())
    (tmp_path / "fight.toml").write_text('include = ["ours.toml"]\n[foes.Thug]\ncombat_skill = "Fair"\n')
    assert "Kenji" in saved(gm.do("open_file", name="fight.toml"), "ours")


def test_a_file_is_replaced_only_after_a_question(gm, tmp_path):
    (mine := tmp_path / "mine.toml").write_text("precious")
    gm.click("Save").fill("File name", "mine")
    assert "There is already a file called mine.toml" in gm.page.text and mine.read_text() == "precious"
    gm.click("Replace it")
    assert ys.load(mine).schedule == ys.load("ambush").schedule


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "a\\b", ".hidden", " ", "x" * 300])
def test_a_name_that_is_not_a_plain_one_is_refused(gm, tmp_path, name):
    assert "Give it a short name" in gm.click("Save").fill("File name", name).page.text
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_generated_scenarios_pass_through_unchanged(gm, tmp_path, system):
    for seed in range(5):
        table = generate.scenario(seed, system)
        (tmp_path / "made.toml").write_text(to_toml(table))
        gm.do("open_file", name="made.toml")
        for element in gm.page.all:
            if element["class"] == "who":
                gm.send(json.loads(element["data-do"]))
        assert gm.draft.scenario().schedule == ys.load(table).schedule
        assert tomllib.loads(saved(gm.click("Rules").click("Build"))) == table
        table["party"]["A"]["count"] += 1
        assert tomllib.loads(saved(gm.click("One more A"))) == table


TYPED = ["", "0", "2", "7", "D6", "2D8+1", "all", "Orc", "<b>", "-3", "1e99", "a, b", "Lore > Herbs"]
LEAVING = ("new", "new_foes", "open_example", "open_file", "save", "download", "bring", "open_chosen", "open_link")


def do_anything(gm, rng):
    """One thing that the page offers."""
    offered = [own for own in gm.page.all if own["data-do"] and "disabled" not in own.attributes]
    by_kind = {}
    for own in offered:
        action = json.loads(own["data-do"])
        if action["do"] not in LEAVING and "dialog" not in action and action.get("tab") in (None, "build", "rules"):
            by_kind.setdefault((action["do"], action.get("kind"), "open" in action), []).append((own, action))
    element, action = rng.choice(rng.choice(list(by_kind.values())))
    field = next((own for own in [element, *element.children] if own.tag in ("select", "input", "textarea")), None)
    if field and field.tag == "select":
        action["value"] = rng.choice(field.children)["value"]
    elif field:
        action[field["name"] or "value"] = rng.random() < 0.7 if field["type"] == "checkbox" else rng.choice(TYPED)
    gm.send(action)


def test_foes_can_be_removed_from_a_file_that_lists_them_among_the_heroes(gm):
    headings = ["foes.A", "party.H", "foes.B", "party.I", "foes.C", "party.J", "foes.D"]
    text = 'system = "eldritch"\n' + "".join(f'[{heading}]\nattack = "D6"\nhit_points = 9\n' for heading in headings)
    gm.choose("open_chosen", {"a.toml": text}).click("Remove C").click("Remove D")
    assert list(tomllib.loads(gm.download())["foes"]) == ["A", "B"]


@pytest.mark.parametrize("name", ["tomorrow.toml", "evening", "yarps-evening"])
def test_whatever_is_done_the_saved_file_plays_what_the_page_shows(tomorrow, name, steps=30, seed=0):
    gm, rng, playable = tomorrow.do("open_file", name=name), random.Random(seed), 0
    for _ in range(steps):
        before = gm.state
        do_anything(gm, rng)
        if gm.state != before:
            shown, opened = gm.table, gm.state
            (path := Path(gm.folder.path, "saved.toml")).write_text(gm.download())
            if "verdict" in [job["slot"] for job in gm.reply["jobs"]]:
                assert ys.load(path).schedule == gm.draft.scenario().schedule
                playable += 1
            else:
                opened = before  # he undoes it
            view = gm.view
            assert gm.do("open_file", name="saved.toml").table == shown
            gm.state, gm.view = opened, view
            gm.do("show")
    assert playable > steps / 10
