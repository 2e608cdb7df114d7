"""What is called verified, what fails, and what is neither."""

import io
import os
import shutil

import matplotlib.style
import pytest
from forgery import restamp, rewrite, stamp_of
from matplotlib.image import imread, imsave

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.reporting.render import stamp

STUDY = {
    "sections": {
        "main": {"command": "fight", "scenario": "duel", "text": "He wins {party}.", "charts": "risk"},
        "road": {"command": "fight", "scenario": "bandits", "runs": 500, "charts": []},
    }
}
NAME = "Act 1- duel" if os.name == "nt" else "Act 1: duel"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    with matplotlib.style.context("ggplot"):
        ys.report(STUDY, folder / f"{NAME}.md", workers=1)
    return folder


@pytest.fixture
def path(written, tmp_path):
    return shutil.copytree(written, tmp_path / "copy") / f"{NAME}.md"


def first_line(result):
    return result.document().verdict[0]


def chart_of(path):
    return path.with_name(f"{NAME}-files") / "1-risk.png"


def darken(chart, by):
    dots = imread(io.BytesIO(chart.read_bytes()))
    dots[-9:, -9:, :3] -= by
    imsave(chart, dots)


def test_a_true_report_is_verified_under_any_style_and_name(path):
    with matplotlib.style.context("dark_background"):
        assert first_line(ys.verify(path)).startswith("Verified")


def test_a_swapped_chart_is_not_verified_by_naming_another_matplotlib(path, yarps):
    darken(chart_of(path), 1)
    assert not ys.verify(path).holds
    rewrite(path, f"matplotlib {matplotlib.__version__}", "matplotlib 3.9.0")
    ran = yarps("verify", path, "-o", "fresh.md")
    assert ran.code == 0 and "Verified" not in ran.out
    assert "Not checked: its charts" in " ".join(ran.out.split())
    assert ys.verify("fresh.md").verified


@pytest.mark.parametrize(
    ("damage", "what"),
    [
        (lambda path: darken(chart_of(path), 0.2), "its charts"),
        (lambda path: chart_of(path).unlink(), "its charts"),
        (lambda path: chart_of(path).with_name("1-table.csv").unlink(), "its CSV tables"),
    ],
)
def test_what_could_not_be_checked_is_in_the_first_line(path, damage, what):
    damage(path)
    result = ys.verify(path)
    assert result.holds and not result.verified and f"Not checked: {what}." in first_line(result)


def test_another_build_may_reword_a_report(path, monkeypatch):
    monkeypatch.setattr(stamp, "build", lambda: "0")
    assert ys.verify(path).verified
    monkeypatch.setattr(type(game_called("yarps")), "not_modelled", "the weather")
    result = ys.verify(path)
    assert result.holds and "Not checked: its text." in first_line(result)


def test_a_later_default_does_not_change_a_report(path, tmp_path):
    assert 'initiative_ties = "sides"' in stamp_of(path)["inputs"]["study.toml"]
    # As if the report had been written when the default was another.
    even = {"system": "yarps", "party": {"A": {}}, "foes": {"B": {}}}
    sections = {
        "main": {"command": "fight", "scenario": even, "charts": []},
        "own": {"command": "fight", "scenario": {**even, "rules": {"initiative_ties": "foes"}}, "charts": []},
        "rules": {"command": "rules", "system": "yarps"},
    }
    study = {"sections": sections, "rulings": {"yarps": {"initiative_ties": "party"}}}
    then = ys.report(study, tmp_path / "then.md", workers=1).sections
    changed = ys.fight(even, set={"rules.initiative_ties": "party"}).to_dict()
    assert then["main"]["outcomes"] == changed["outcomes"] != ys.fight(even).to_dict()["outcomes"]
    assert then["main"]["changed_rules"] == {} and then["own"]["changed_rules"] == {"initiative_ties": "foes"}
    assert then["own"]["outcomes"]["party"]["value"] < 0.5
    assert {row["name"]: row["value"] for row in then["rules"]["rules"]}["initiative_ties"] == "party"
    assert "default has changed: initiative_ties = party" in (tmp_path / "then.md").read_text(encoding="utf-8")


def test_other_dice_are_compared_statistically(path):
    def nudge(by):
        def change(data):
            data["scheme"] = 0
            data["figures"]["road.rounds.mean"][0] += by * data["figures"]["road.rounds.mean"][1]

        restamp(path, change)
        return ys.verify(path)

    assert nudge(1).holds
    assert not nudge(5).holds


def test_code_that_was_not_the_code_run_is_not_verified(tmp_path):
    @ys.house_rule("eldritch", "threat")
    def keen(threat):
        return threat + 1

    section = {"command": "fight", "scenario": "mirror", "set": {"rules.keen": True}, "runs": 50, "charts": []}
    ys.report({"sections": {"a": section}}, tmp_path / "out.md")
    rewrite(tmp_path / "out.md", "threat + 1", "threat + 0")
    assert "Not checked: its Python." in first_line(ys.verify(tmp_path / "out.md"))
