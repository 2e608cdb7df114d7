"""A `*` in one of the rules' tables stands for every name there: the game's and the scenario's."""

import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import all_games
from yarps_sim.scenarios.files.write_toml import to_toml

FLAIL = {"rules": {"weapons": {"flail": {"chain": "Melee > Bludgeons", "harm": 1}, "Axe": {"initiative": 3}}}}


@pytest.mark.parametrize("laid_over", [{}, FLAIL])
def test_every_weapon_is_changed_and_keeps_its_other_keys(laid_over):
    before = ys.load("gegdin").overlay(laid_over)
    weapons, changed = before.ruleset.rules.weapons, before.set({"rules.weapons.*.harm": 7}).ruleset.rules.weapons
    assert changed == {name: weapon.model_copy(update={"harm": 7}) for name, weapon in weapons.items()}


def test_a_star_reaches_every_name_in_every_table_of_every_game():
    reached = []
    for game in all_games():
        empty = ys.load({"system": game.name})
        for rule, table in empty.ruleset.defaults.items():
            if isinstance(table, dict) and table and rule not in ("costs", "pools"):
                value = next(iter(table.values()))
                each = empty.set({f"rules.{rule}.{name}": value for name in table})
                assert empty.set({f"rules.{rule}.*": value}).data == each.data
                reached.append(rule)
    assert {"weapons", "armour", "challenges", "table"} <= set(reached)


def test_it_works_in_a_sweep_a_comparison_and_a_study(tmp_path):
    alike = {"system": "yarps", "party": {"Ann": {"armour": "full"}}, "foes": {"Cy": {"armour": "light"}}}
    even = ys.fight(alike, set={"rules.armour.full": 0, "rules.armour.light": 0}, exact=True).to_dict()["outcomes"]
    assert even != ys.fight(alike, exact=True).to_dict()["outcomes"]
    assert ys.sweep(alike, {"rules.armour.*": "0..1"}, exact=True).to_dict()["cells"][0]["result"]["outcomes"] == even
    assert ys.compare(alike, ["rules.armour.*=0"], exact=True).to_dict()["variants"][0]["result"]["outcomes"] == even
    section = {"command": "fight", "scenario": "alike", "set": {"rules.armour.*": 0}, "exact": True, "charts": []}
    section["expect"] = [f"party>{even['party']['value'] - 1e-6}", f"party<{even['party']['value'] + 1e-6}"]
    (tmp_path / "study.toml").write_text(to_toml({"scenarios": {"alike": alike}, "sections": {"main": section}}))
    ys.report(tmp_path / "study.toml", tmp_path / "study.html")
    assert ys.verify(tmp_path / "study.html").verified


@pytest.mark.parametrize("path", ["rules.max_rounds.*", "rules.costs.each.*", "rules.armour.hide.*"])
def test_a_star_with_nothing_to_stand_for_is_refused(path):
    with pytest.raises(ys.InputError, match="has no names for a \\* to stand for"):
        ys.load("gegdin").set({path: 1})
