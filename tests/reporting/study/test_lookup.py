"""A name stands for one figure, or is refused."""

import pytest
from forgery import restamp, stamp_of

import yarps_sim as ys
from yarps_sim.reporting.study.lookup import Scope, look_up
from yarps_sim.reporting.study.wildcards import filled
from yarps_sim.results.result import marked_figures
from yarps_sim.scenarios.files.write_toml import to_toml


def test_a_hero_and_a_foe_of_one_name_go_by_their_sides():
    twins = {"system": "yarps", "party": {"Guard": {"skills": {"Sword": "Superb"}}}, "foes": {"Guard": {}}}
    figures = marked_figures(ys.fight(twins, runs=100))
    assert [look_up(figures, f"{side}.Guard.down").value for side in ("party", "foes")] == [0, 1]
    assert look_up(figures, "foes").value == 0
    with pytest.raises(ys.InputError, match=r"unknown figure 'Guard'.*party\.Guard, foes\.Guard"):
        look_up(figures, "Guard.down")


def test_other_namesakes_are_numbered_and_a_star_reaches_each():
    figures = {"variants": [{"name": name, "wins": wins} for name, wins in (("a b", 1), ("A_b", 2), ("a b", 3))]}
    assert filled("{variants.*.wins}", figures) == "1\n2\n3"
    assert look_up(figures, "a b (3).wins") == 3
    with pytest.raises(ys.InputError, match="unknown figure"):
        look_up(figures, "a b.wins")


def test_a_value_that_is_swept_twice_is_one_cell():
    assert look_up({"cells": [{"values": {"count": 2}, "wins": 7}] * 2}, "2.wins") == 7


def test_a_name_with_a_dot_needs_no_quotes():
    figures = {"cells": [{"values": {"share": value}, "wins": wins} for value, wins in ((1, 3), (1.5, 4))]}
    assert [look_up(figures, path) for path in ("1.wins", "1.5.wins", '"1.5".wins')] == [3, 4, 4]


KEYS = ["coin", "builds", "matrix", "foes", "party", "combatants", "fallen", "readings", "result", "outcomes", "each"]
KEYS += ["variants", "encounters", "cells", "difference", "explained", "rounds", "mean", "wipe", "a.coin.b"]


def study_with(name):
    """Everything that a user can name has that name."""
    hero = {"combat_skill": "Good", "hits_to_down": 2}
    day = {"First": {"foes": {"Imp": {}}}, name: {"foes": {"Imp": {}}}}
    scenario = {"system": "yarps", "title": name, "rules": {"armour": {name: 1}}, "party": {name: hero}}
    return {
        "runs": 50,
        "scenarios": {"day": {**scenario, "encounters": day}, "fight": {**scenario, "foes": {"Imp": {}}}},
        "variants": {name: {"rules": {"outnumbering": True}}},
        "sections": {
            name: {"command": "compare", "scenario": ["day", "duel"], "variants": [name], "charts": []},
            "sweep": {"command": "sweep", "scenario": "fight", "vary": {"foes.Imp.armour": [name]}, "charts": []},
        },
    }


def stored_under(name, folder):
    (folder / "study.toml").write_text(to_toml(study_with(name)), encoding="utf-8")
    ys.report(folder / "study.toml", output=folder / "report.html", force=True, workers=1)
    return list(stamp_of(folder / "report.html")["figures"])


@pytest.mark.parametrize("name", ["coin", "builds", "matrix", "foes", "combatants", "fallen", "readings", "a.coin.b"])
def test_no_name_keeps_a_figure_out_of_a_report(name, tmp_path):
    plain = stored_under("Zed", tmp_path)
    assert "Zed.Zed.variants.Zed.result.encounters.Zed.result.wipe" in plain and "sweep.cells.Zed.result.wipe" in plain
    assert stored_under(name, tmp_path) == [path.replace("Zed", name) for path in plain]
    forged = f"{name}.{name}.variants.{name}.result.wipe"
    restamp(tmp_path / "report.html", lambda stamp: stamp["figures"].update({forged: [0.777, 0]}))
    assert [line for line in ys.verify(tmp_path / "report.html", workers=1).problems if line.startswith(forged)]


def test_no_name_changes_what_a_brace_says():
    def says(name):
        sides = {"system": "yarps", "party": {name: {"combat_skill": "Good"}}, "foes": {"Imp": {}}}
        fight = marked_figures(ys.fight(sides, exact=True))
        compared = marked_figures(ys.compare(sides, {name: {"foes.Imp.armour": "full"}}, exact=True))
        # Another section has the name too.
        others = {name: ys.roll("D6").to_dict()}
        return [
            filled(f"{{{name}.down}} {{party}} {{rounds}}", Scope(fight, others)),
            filled(f"{{{name}.difference.wipe}} {{{name}.wipe}} {{{name}.rounds}}", Scope(compared, others)),
        ]

    assert {name: says(name) for name in KEYS} == dict.fromkeys(KEYS, says("Zed"))


@pytest.mark.parametrize("name", ["encounters", "outcomes", "cells"])
def test_another_sections_name_opens_no_shortcut_into_it(name):
    assert look_up(Scope({"result": {"wipe": 1}}, {name: {"wipe": 2}}), "wipe") == 1


def test_a_name_that_looks_numbered_hides_no_namesake():
    variants = [{"name": name, "wins": wins} for wins, name in enumerate(["a (2)", "a", "a"])]
    assert filled("{variants.*.wins}", {"variants": variants}) == "0\n1\n2"


def test_two_figures_are_never_stored_under_one_name(tmp_path):
    sections = {"a": {"command": "check", "ability": "D8", "difficulty": "hard"}}
    sections["a.results"] = sections["a"]
    (tmp_path / "study.toml").write_text(to_toml({"sections": sections}), encoding="utf-8")
    with pytest.raises(ys.InputError, match=r"both be stored as a\.results\.success"):
        ys.report(tmp_path / "study.toml", output=tmp_path / "report.html")
