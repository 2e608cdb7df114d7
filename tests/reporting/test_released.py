"""Reports of earlier releases open for good, and only what has been corrected since is not confirmed."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from forgery import restamp, rewrite, stamp_of

import yarps_sim as ys
from yarps_sim.games.api.game import game_called

OLD = Path(__file__).with_name("released") / "0.1.0"
THIRD = OLD.with_name("0.3.0")
REPORTS = sorted(
    f"{path.parent.name}/{path.name}" for path in OLD.parent.glob("*/*") if path.suffix in (".md", ".html")
)
# The sections whose figures a correction has moved.
CORRECTED = {
    "0.1.0/faults.html": "flood flag bare",
    "0.2.0/faults.html": "maximum hero_point blast two_poisons potion hurt_the_downed hold explode stun "
    "regeneration poison",
}
# Those with a doorway, both a bow and a blade, or a spell that hinders, which 0.4.0 plays otherwise.
MAY_HAVE_MOVED = {
    "0.1.0/magic-and-a-day.html": "coven day",
    "0.2.0/faults.html": "second_weapon worst_case",
    "0.3.0/objectives.html": "door bows",
}


@pytest.fixture(autouse=True)
def plugins(forget_house_rules):
    for plugin in OLD.glob("*.py"):
        runpy.run_path(str(plugin))


def copied(name, folder):
    return Path(shutil.copy(OLD / name, folder))


def not_confirmed(result):
    return {one["name"]: one for one in result.superseded}


def sections_of(names):
    return {re.match(r"(?:The claim |The section )?(\w+)", name)[1] for name in names}


@pytest.mark.parametrize("name", REPORTS)
def test_all_is_confirmed_but_what_was_corrected(name):
    result = ys.verify(OLD.parent / name, workers=1)
    moved = sections_of(not_confirmed(result))
    assert moved - set(MAY_HAVE_MOVED.get(name, "").split()) == set(CORRECTED.get(name, "").split())
    assert len(result.problems) == len(result.superseded) and result.holds == (not moved) and not result.verified


def test_an_old_report_holds_but_is_not_called_verified(yarps):
    ran = yarps("verify", OLD / "duel.html", "--workers", 1)
    said = " ".join(ran.out.split())
    assert ran.code == 0 and said.startswith("Partly checked") and "Verified" not in said
    assert "Not checked: its text, tables and charts" in said
    assert "Only yarps-sim 0.1.0, which wrote it, can check it exactly" in said and "CHANGELOG.md" in said


def test_it_is_rerun_under_the_rulings_of_its_day(tmp_path):
    result = ys.verify(OLD / "every-command.md", extract=tmp_path, workers=1)
    # Today's defaults would give other answers to both of these exact fights.
    stored = stamp_of(OLD / "every-command.md")["figures"]
    for section, file in (("listed", "2-listed.toml"), ("points", "3-points.toml")):
        today = ys.fight(tmp_path / file, exact=True).outcomes["party"].value
        assert abs(today - stored[f"{section}.outcomes.party"][0]) > 0.01
        assert section not in sections_of(not_confirmed(result))
    assert [why for why in result.unchecked if why.startswith("weights") and "fair_price" in why]


def test_what_differs_is_listed_with_its_old_and_new_values(tmp_path, yarps):
    result = ys.verify(OLD / "faults.html", output=tmp_path / "new.md", workers=1)
    found = not_confirmed(result)
    assert found["flood.outcomes.unresolved"]["was"].startswith("0 ")
    assert found["flood.outcomes.unresolved"]["now"].startswith(("1", "0.99"))
    assert found["The claim flood: foes>95%"]["now"].startswith("false")
    assert found["The section bare"]["now"].startswith("refused: ")
    assert found["bare.success"]["now"] == "no longer given"

    fresh = (tmp_path / "new.md").read_text(encoding="utf-8")
    assert "Since it was written" in fresh and "flood.outcomes.unresolved was" in fresh
    assert ys.verify(tmp_path / "new.md", workers=1).verified

    ran = yarps("verify", OLD / "faults.html", "--workers", 1)
    said = " ".join(ran.out.split())
    assert ran.code == 1 and said.startswith("NOT CONFIRMED") and "Only yarps-sim 0.1.0" in said


def forged(report, names, folder):
    def forge(stamp):
        for name in names:
            stamp["figures"][name][0] += 0.3

    path = Path(shutil.copy(report, folder))
    restamp(path, forge)
    return ys.verify(path, workers=1)


def test_a_forged_figure_is_not_confirmed_even_beside_a_correction(tmp_path):
    names = ["rite.defeat", "planned.wipe", "raid.what_if.foes_first.result.defeat", "house.baseline.defeat"]
    names += ["bows.any_death"]
    result = forged(THIRD / "objectives.html", names, tmp_path)
    assert not result.holds and set(names) <= not_confirmed(result).keys()


def test_a_search_is_not_checked_and_the_plain_fights_beside_it_are(tmp_path):
    plain = ["adjust.baseline.defeat", "tactics.usual.defeat"]
    result = forged(THIRD / "searches.html", [*plain, "tactics.best.defeat", "tune.result.defeat"], tmp_path)
    assert list(not_confirmed(result)) == plain
    searched = [why for why in result.unchecked if "from a search or a fit" in why]
    assert sections_of(searched) == {"tune", "suggest", "tactics", "weights", "balance"}


def test_a_missing_plugin_is_asked_for(monkeypatch):
    monkeypatch.setattr(game_called("eldritch").book, "rules", {})
    with pytest.raises(ys.InputError, match="--plugin"):
        ys.verify(OLD / "python-rule.md", workers=1)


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


def test_a_variant_with_the_name_of_a_search_is_checked_all_the_same(tmp_path):
    section = {"command": "compare", "scenario": "duel", "variants": ["Focus: rules.hits_to_down=3"], "charts": []}
    path = tmp_path / "focus.md"
    ys.report({"runs": 200, "sections": {"c": section | {"expect": ["Focus.difference.rounds>0"]}}}, path, workers=1)
    stamp = stamp_of(path)
    figures = stamp["figures"] | {"c.variants.Focus.difference.party": [0.9, 0.01]}
    inputs = stamp["inputs"] | {"study.toml": stamp["inputs"]["study.toml"].replace("rounds>0", "rounds<0")}
    restamp(path, lambda stamp: stamp.update(version="0.3.0", figures=figures, inputs=inputs))
    found = not_confirmed(ys.verify(path, workers=1))
    assert {"c.variants.Focus.difference.party", "The claim c: Focus.difference.rounds<0"} == set(found)
