"""Files from the folder or from a stranger."""

import pytest

import yarps_sim as ys
from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import MOST_BYTES, MOST_ENTRIES

PARTY = 'system = "yarps"\n[party.Ann]\ncombat_skill = "Good"\n'
FIGHT = 'include = ["parts/party.toml"]\nsurprised = "foes"\n[foes.Thug]\ncount = 2\ncombat_skill = "Fair"\n'


@pytest.mark.parametrize(
    "name", [name for name, own in opening.examples().items() if own.table.keys() & {"foes", "encounters"}]
)
def test_an_example_is_the_command_lines_scenario(name):
    assert opening.open_file(name).scenario().schedule == ys.load(name).schedule


def test_a_file_in_the_folder_is_offered_and_opens_with_its_includes(gm, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "party.toml").write_text(PARTY)
    (tmp_path / "fight.toml").write_text(FIGHT)
    assert gm.click("Open").click("fight").draft.scenario().schedule == ys.load(tmp_path / "fight.toml").schedule


def test_files_chosen_together_find_each_other(gm):
    gm.choose("open_chosen", {"fight.toml": FIGHT})
    assert "needs 'parts/party.toml', which the page cannot reach. Choose both files together." in gm.page.text
    gm.choose("open_chosen", {"party.toml": PARTY, "fight.toml": FIGHT})
    assert list(gm.table["party"]) == ["Ann"] and gm.table["surprised"] == "foes"


def test_nothing_outside_the_folder_is_read_or_written(gm, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "secret.toml"
    outside.write_text(PARTY)
    (gm.folder.path / "link.toml").symlink_to(outside)
    for name in (outside.as_posix(), f"../{outside.parent.name}/secret.toml", "link.toml"):
        for text in (f'include = ["{name}"]', f'system = "yarps"\nrosters = ["{name}"]'):
            assert "outside the folder" in gm.choose("open_chosen", {"a.toml": text}).page.text
        assert "outside the folder" in gm.do("open_file", name=name).page.text
    assert "outside the folder" in gm.do("save", name="link", replacing=True).page.text
    assert outside.read_text() == PARTY and "Ann" not in gm.state


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (b"\xff\xfe\x00", "not saved as UTF-8"),
        ("this is prose", "Line 1 cannot be read"),
        ("rosters = [", "a bracket left open"),
        ('title = "No game"', "does not say which game"),
        ('system = "chess"', "Unknown system"),
        ('system = "yarps"\nparty = 3', "should be a table"),
        ('system = "yarps"\nparty.Ann = 3', "should be a table"),
        ('system = "yarps"\nencounters.One = []', "should be a table"),
        ('system = "yarps"\nbestiary = 3', "should be a table"),
        ('system = "yarps"\nparty.Ann.from = "Nobody"', "Unknown creature"),
        ('include = ["a.toml"]', "includes itself"),
        ("#" * (MOST_BYTES + 1), "up to 2 MB"),
        ('system = "yarps"\n' + "".join(f"[foes.F{n}]\n" for n in range(MOST_ENTRIES + 1)), "at most 300"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_opened_changes_nothing_and_says_why(gm, data, told):
    before = gm.state
    text = gm.choose("open_chosen", {"a.toml": data}).page.text
    assert told in text and "TOML" not in text and gm.state == before
