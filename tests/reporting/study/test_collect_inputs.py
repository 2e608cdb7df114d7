"""A study asks what the commands would, and a report embeds what they read."""

import tomllib
from pathlib import Path

import pytest
from forgery import stamp_of

import yarps_sim as ys

ROSTER = "name,attack,hit_points\nRat,D4,2\nOrc,2D6,9\nOgre,2D10,30\nSecret,D100,99\nWolf,D8,5\n"
FIGHT = """
system = "eldritch"
title = "A strategy for the secret door"
rosters = ["monsters.csv"]
party.Hero = { attack = "2D6", hit_points = 20 }
foes.Orc = {}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("monsters.csv", ROSTER)
    write("fight.toml", FIGHT)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def reported(sections, top=(), **options):
    """The sections' figures, from a report that verifies without the files that it was made from."""
    own = {name: {"scenario": "fight.toml", "charts": [], **table} for name, table in sections.items()}
    figures = ys.report(
        {"runs": 200, **dict(top), "sections": own}, "out.md", force=True, workers=1, **options
    ).sections
    assert ys.verify("out.md", workers=1).verified
    return figures


def compared(variants):
    return ys.compare("fight.toml", variants, runs=200, workers=1).to_dict()


def test_variant_files_of_one_name_stay_apart():
    write("mild/house.toml", "foes.Orc.count = 2")
    write("harsh/house.toml", "foes.Orc.count = 4")
    files = {"mild": "mild/house.toml", "harsh": "harsh/house.toml"}
    sections = {name: {"command": "compare", "variants": [file]} for name, file in files.items()}
    sections["both"] = {"command": "compare", "variants": list(files.values())}
    figures = reported(sections)
    for name, file in files.items():
        assert figures[name] == compared([file])
    assert figures["both"] == compared({"mild/house": files["mild"], "harsh/house": files["harsh"]})
    ys.verify("out.md", extract="inputs", workers=1)
    assert ys.report("inputs/study.toml", "again.md", workers=1).sections == figures


@pytest.mark.parametrize(
    "text",
    [
        '[foes.Thug]\nattack = "D8"\nhit_points = 12',
        '[foes.Boss]\nfrom = "Ogre"\ncount = 2',
        "[foes.Wolf]",
        'rosters = ["more.csv"]\n[foes.Imp]',
        'bestiary.Orc.hit_points = 30\nrules.armour.bronze = "D6"',
    ],
)
def test_a_study_takes_any_variant_file_that_compare_takes(text):
    write("more.csv", "name,attack,hit_points\nImp,D6,4\nHidden,D4,1\n")
    write("extra.toml", text)
    assert reported({"a": {"command": "compare", "variants": "extra.toml"}})["a"] == compared(["extra.toml"])
    assert "Hidden" not in Path("out.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "variants",
    [
        [{"foes.Orc.count": 2}],
        {"two": {"foes.Orc.count": 2}, "three": "foes.Orc.count=3"},
        {"foes.Orc.count": 2},
        ["big: foes.Orc.count=2; foes.Orc.hit_points=12"],
    ],
)
def test_and_each_way_of_writing_variants(variants):
    assert reported({"a": {"command": "compare", "variants": variants}})["a"] == compared(variants)


def test_an_inline_variant_can_add_a_foe_but_a_slip_in_a_name_adds_nobody():
    section, boss = {"a": {"command": "compare", "variants": "more"}}, {"from": "Ogre", "count": 2}
    figures = reported(section, {"variants": {"more": {"foes": {"Boss": boss}}}})
    assert figures["a"] == compared({"more": {"foes.Boss": boss}})
    with pytest.raises(ys.InputError, match="Hero"):
        reported(section, {"variants": {"more": {"party": {"Heor": {"armour": "chain"}}}}})


def test_only_the_roster_rows_that_were_read_are_embedded():
    write("other.toml", FIGHT.replace("foes.Orc", "foes.Rat"))
    sweep = {"command": "sweep", "vary": {"foes.Orc.from": "ogre,WOLF"}, "text": "No secret here."}
    reported({"a": sweep, "b": {"command": "fight", "scenario": "other.toml"}})
    inputs = {name: tomllib.loads(text) for name, text in stamp_of(Path("out.md"))["inputs"].items()}
    assert list(inputs["1-fight.toml"]["bestiary"]) == ["Orc", "Ogre", "Wolf"]
    assert list(inputs["2-other.toml"]["bestiary"]) == ["Rat"]


def test_only_the_python_rules_that_were_read_are_embedded():
    @ys.house_rule("eldritch", "threat")
    def death(threat):
        return threat + 99

    @ys.house_rule("eldritch", "threat")
    def big_swing(threat):
        return threat + 1

    reported({"a": {"command": "compare", "variants": ["swing: rules.big-swing=true"]}})
    assert list(stamp_of(Path("out.md"))["code"]) == ["big_swing"]
    assert "--plugin rules.py" in Path("out.md").read_text(encoding="utf-8").partition("## How to check")[2]


@pytest.mark.parametrize(
    "options",
    [{"set": {"foes.Orc.count": 3}}, {"set": {"FOES.*.count": 3}}, {"rules": {"foes": {"orc": {"count": 3}}}}],
)
def test_the_command_line_comes_before_a_section(options):
    figures = reported({"a": {"command": "fight", "set": {"foes": {"Orc": {"count": 2}}}}}, **options)
    assert len(figures["a"]["combatants"]) == 1 + 3


def test_and_a_section_before_the_study():
    study = {"set": {"foes.Orc.count": 1, "foes.*.count": 2}}
    figures = reported({"a": {"command": "fight", "set": {"foes.Orc.count": 3}}}, study)
    assert len(figures["a"]["combatants"]) == 1 + 3


def test_the_command_line_can_add_a_foe():
    figures = reported({"a": {"command": "fight"}}, set={"foes.Thug": {"attack": "D8", "hit_points": 12}})
    assert len(figures["a"]["combatants"]) == 3
