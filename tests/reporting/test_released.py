"""Reports of earlier releases verify for good."""

import runpy
import shutil
from pathlib import Path

import pytest
from forgery import restamp, rewrite, stamp_of

import yarps_sim as ys

OLD = Path(__file__).with_name("released") / "0.1.0"
SECOND = OLD.with_name("0.2.0")


@pytest.fixture(autouse=True)
def plugins(forget_house_rules):
    for plugin in OLD.glob("*.py"):
        runpy.run_path(str(plugin))


def copied(name, folder):
    return Path(shutil.copy(OLD / name, folder))


def superseded(result):
    return {one["name"]: one for one in result.superseded}


@pytest.mark.parametrize("name", ["duel.html", "magic-and-a-day.html", "python-rule.md"])
def test_an_old_report_holds_but_is_not_called_verified(name, yarps):
    ran = yarps("verify", OLD / name, "--workers", 1)
    assert ran.code == 0
    assert ran.out.startswith("Partly checked") and "Verified" not in ran.out
    assert "Not checked: its text, tables and charts" in " ".join(ran.out.split())


@pytest.mark.parametrize("name", ["published-yarps.md", "published-eldritch.md"])
def test_the_analyses_that_were_published_with_it_hold(name):
    assert ys.verify(OLD / name, workers=1).problems == []


def test_every_command_is_rerun_under_the_rulings_of_its_day(tmp_path):
    result = ys.verify(OLD / "every-command.md", extract=tmp_path, workers=1)
    assert result.problems == []
    assert not [why for why in result.unchecked if why.startswith(("listed", "points", "table", "check"))]
    price = superseded(result)["weights.purchases.Axe D4 (new).fair_price"]
    assert price["was"] == "14.6354" and float(price["now"]) > 18
    assert "weights: {Axe D4 (new).fair_price}" in superseded(result)
    assert "The answer of points" in superseded(result)
    # Today's defaults would give other answers to both of these exact fights.
    stored = stamp_of(OLD / "every-command.md")["figures"]
    for section, file in (("listed", "2-listed.toml"), ("points", "3-points.toml")):
        today = ys.fight(tmp_path / file, exact=True).outcomes["party"].value
        assert abs(today - stored[f"{section}.outcomes.party"][0]) > 0.01


def test_figures_that_rested_on_a_fault_are_named_with_their_new_values(tmp_path):
    result = ys.verify(OLD / "faults.html", output=tmp_path / "new.md", workers=1)
    found = superseded(result)
    assert result.holds and not result.verified
    assert found["flood.outcomes.unresolved"]["now"].startswith(("1", "0.99"))
    assert found["The claim flood: foes>95%"]["now"].startswith("not shown to hold")
    assert "{flood.foes}" in found
    assert float(found["flag.outcomes.party"]["now"].split()[0]) < 0.1
    assert "Arcana" in found["arcana: {Hero.resilience}"]["why"]
    assert "variant files" in found["The answer of files"]["why"]
    assert "report --set" in found["The answer of set"]["why"]
    assert found["bare.success"]["now"] == found["bare: {success}"]["now"] == "no longer given"
    assert not [name for name in found if "sound" in name]

    fresh = (tmp_path / "new.md").read_text(encoding="utf-8")
    assert "Since it was written" in fresh and "flood.outcomes.unresolved was" in fresh
    assert ys.verify(tmp_path / "new.md", workers=1).verified


def test_builds_are_superseded_only_where_they_replaced_a_group():
    result = ys.verify(OLD / "builds-for-a-group.md", workers=1)
    assert result.holds and "every member's place" in superseded(result)["The answer of group"]["why"]
    assert not [name for name in superseded(result) if "single" in name]


def test_a_fresh_rendering_keeps_the_old_rulings_and_does_not_call_them_changes(tmp_path):
    ys.verify(OLD / "duel.html", output=tmp_path / "new.md")
    seen = (tmp_path / "new.md").read_text(encoding="utf-8").partition("## Inputs")[0]
    rulings = b"".join(file.read_bytes() for file in tmp_path.glob("*-files/appendix-*"))
    assert "changed rules" not in seen and b",ours," in rulings and b",changed," not in rulings
    assert b"part_way,none (or edge)" in rulings and "part_way = none" in seen


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (
            "duel.html",
            lambda stamp: stamp["figures"]["fight.wipe"].__setitem__(0, stamp["figures"]["fight.wipe"][0] + 1e-6),
        ),
        ("python-rule.md", lambda stamp: stamp["figures"]["fight.defeat"].__setitem__(0, 0.6)),
        ("duel.html", lambda stamp: stamp["figures"].update({"other.wipe": [0.5, 0]})),
        (
            "duel.html",
            lambda stamp: stamp["inputs"].update(
                {"study.toml": 'expect = "fight.party>99%"\n' + stamp["inputs"]["study.toml"]}
            ),
        ),
        (
            "python-rule.md",
            lambda stamp: stamp["inputs"].update(
                {"study.toml": 'expect = "fight.party>70%"\n' + stamp["inputs"]["study.toml"]}
            ),
        ),
        (
            "duel.html",
            lambda stamp: stamp["inputs"].update(
                {"study.toml": 'expect = "fight.danger=easy"\n' + stamp["inputs"]["study.toml"]}
            ),
        ),
    ],
)
def test_a_forged_figure_or_claim_fails(name, change, tmp_path):
    path = copied(name, tmp_path)
    restamp(path, change)
    assert len(ys.verify(path).problems) == 1


def test_a_claim_that_other_dice_may_have_tipped_is_named_and_does_not_fail(tmp_path):
    path = copied("python-rule.md", tmp_path)
    claims = 'expect = ["fight.party=50%", "fight.rounds.median=1"]\n'
    restamp(path, lambda stamp: stamp["inputs"].update({"study.toml": claims + stamp["inputs"]["study.toml"]}))
    result = ys.verify(path)
    assert result.holds and "some claims" in result.document().verdict[0]
    assert len([why for why in result.unchecked if why.startswith("The claim")]) == 2


def test_an_old_report_that_passes_itself_off_as_new_is_not_verified(tmp_path):
    path = copied("duel.html", tmp_path)
    rewrite(path, "0.1.0", ys.__version__)
    assert not ys.verify(path).verified


@pytest.mark.parametrize("name", ["every-command.html", "traits-in-a-day.html", "faults.html"])
def test_the_reports_of_the_second_release_hold(name):
    assert ys.verify(SECOND / name, workers=1).problems == []


def test_a_forged_figure_of_the_second_release_fails(tmp_path):
    forged = ["ford.outcomes.party", "gate.outcomes.party", "exact.outcomes.party"]

    def forge(stamp):
        for name in forged:
            stamp["figures"][name][0] += 0.15 if stamp["figures"][name][1] else 0.001

    path = Path(shutil.copy(SECOND / "every-command.html", tmp_path))
    restamp(path, forge)
    problems = ys.verify(path, workers=1).problems
    assert [name for name in forged if any(problem.startswith(f"{name} is stated") for problem in problems)] == forged


def test_each_mend_of_the_third_release_supersedes_its_own_section_and_no_other():
    result = ys.verify(SECOND / "faults.html", workers=1)
    moved = {one["name"].split(".")[0] for one in result.superseded if one["changed"] and one["was"]}
    mended = "maximum hero_point blast two_poisons potion hurt_the_downed hold explode stun regeneration poison"
    assert moved >= {*mended.split(), "worst_case", "easy_fight"}
    kept = ("latecomers", "no_hit_points", "second_weapon", "builds", "opposed", "sound")
    assert not [name for name in superseded(result) if name.startswith(kept) and ".focus" not in name]
