import json
import tomllib
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.maker import Role
from yarps_sim.questions.shared.many_fights.roles import _as_if_even
from yarps_sim.results.drawing import picture

MAKER = type(game_called("yarps").maker)
QUICK = {"fights": 12, "runs": 200, "workers": 1, "set": {"rules.max_rounds": 8}}


def with_two_roles(question, *arguments, weapon="unarmed", **options):
    """They differ only in their weapons."""
    entry = {"combat_skill": "Good", "armour": "normal"}
    roles = {"spearman": Role(entry | {"weapon": "spear"}), "brawler": Role(entry | {"weapon": weapon})}
    with patch.multiple(MAKER, roles=roles, oppositions=("bosses",), budgets=(15, 30)):
        return question("yarps", *arguments, **QUICK | options)


@cache
def as_it_is():
    return with_two_roles(ys.playtest)


def test_with_no_variant_it_finds_the_role_that_was_made_weak():
    found = as_it_is().to_dict()
    gains = {(one["name"], one["points"]): one["gain"]["value"] for one in found["roles"]}
    assert gains.keys() == {(role, points) for role in ("spearman", "brawler") for points in (15, 30)}
    for points in (15, 30):
        assert (
            gains["spearman", points] == pytest.approx(-gains["brawler", points]) and gains["spearman", points] > 0.05
        )
    assert found["role_gap"]["value"] == pytest.approx(2 * max(gains.values())) and found["variants"] == []
    assert "the spearman is ahead of the brawler" in as_it_is().document().verdict[0]


def test_like_roles_are_not_shown_to_differ():
    found = with_two_roles(ys.playtest, weapon="spear")
    assert found.role_gap.low == 0 and found.document().verdict[0].startswith("At no one level")


@pytest.mark.parametrize(
    "option", [{"set": {"Party.*.weapon": "spear"}}, {"rules": {"party": {"*": {"weapon": "spear"}}}}]
)
def test_what_the_old_rules_give_every_hero_is_given_to_every_role(option):
    assert as_it_is().role_gap.low > 0
    assert with_two_roles(ys.playtest, **option).role_gap.low == 0


def test_balance_writes_what_the_old_rules_give_everyone():
    changes = {"party.*.weapon": "spear", "foes.*.target": "weakest"}
    answer = with_two_roles(ys.balance, vary={"rules.hits_to_down": [2]}, goal="rounds>=+0.1", set=changes)
    assert all(hero.entry["weapon"] == "spear" for fight in answer.fights for hero in fight.written.party)
    written = tomllib.loads(answer.to_toml())
    assert (written["party"], written["foes"]) == ({"*": {"weapon": "spear"}}, {"*": {"target": "weakest"}})


def test_tuning_is_not_recalled_from_fights_against_other_foes():
    def tuned(**options):
        found = ys.playtest("yarps", fights=10, runs=100, workers=1, **options)
        return [outcome.fight.setting for outcome in found.outcomes]

    assert tuned() != tuned(set={"foes.*.armour": "heavy"})


def test_a_variant_that_evens_the_roles_narrows_the_gap_and_an_idle_one_leaves_it():
    variants = {"even": {"rules.weapons.unarmed": 2}, "by hand": {"party.*.weapon": "spear"}}
    even, by_hand, idle = with_two_roles(ys.playtest, variants | {"idle": {"rules.weapons.staff": 2}}).variants
    for effect in (even, by_hand):
        assert effect.difference["role_gap"].value < -0.1 and effect.roles.gap.low == 0
    assert idle.difference["role_gap"] == idle.difference["retuned_rounds"] == ys.Estimate(0, 0, 0)


def test_balance_finds_the_knob_that_evens_the_roles():
    vary = {"rules.weapons.unarmed": [-2, 2], "rules.hits_to_down": [2]}
    answer = with_two_roles(ys.balance, vary=vary, goal="role_gap<=-10%", changes=1, danger="close")
    first = answer.suggestions[0]
    assert first.changes == {"rules.weapons.unarmed": 2}
    assert first.result["role_gap"].value < answer.baseline.result["role_gap"].value / 2
    assert "Role gap" in answer.to_markdown() and answer.to_dict()["suggestions"][0]["roles"]


def test_a_fight_that_is_merely_easier_keeps_its_gaps():
    odds = np.array([[2.0], [1.0], [0.5]])
    even, easy = (_as_if_even(factor * odds / (1 + factor * odds)) for factor in (1, 9))
    assert easy == pytest.approx(even) and even == pytest.approx([1 / 6, 0, -1 / 6])


def test_every_form_of_the_answer(yarps):
    assert all(len(as_it_is().to_frame(name)) for name in as_it_is().tables())
    assert picture(as_it_is().chart(), "", dpi=30)
    quick = ["--fights", 10, "--runs", 100, "--set", "rules.max_rounds=6", "--workers", 1]
    found = json.loads(yarps("playtest", "yarps", *quick, "--json").out)
    assert {one["name"] for one in found["roles"]} == set(MAKER.roles) and found["each_role"][0]["oppositions"]
    assert "made-up fights" in yarps("playtest", "yarps", "bandits", "--fights", 0).err


def test_beside_a_variant_the_chart_and_table_of_roles_say_whose_they_are():
    found = with_two_roles(ys.playtest, {"even": {"rules.weapons.unarmed": 2}})
    assert found.chart("roles").title.startswith("Under the old rules. ")
    spearman = found.to_frame("roles").query("role == 'spearman' and by == 'all'").set_index("variant")["value"]
    assert spearman["Old rules"] > spearman["even"] + 0.05
