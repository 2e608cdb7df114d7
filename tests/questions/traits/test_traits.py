"""`traits`, and what `rules`, `sheet` and the footer say of traits."""

import csv
import json
import tomllib
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.games.traits.library import define


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_each_is_listed_and_its_toml_defines_it_again(system):
    listed = {row["name"]: row for row in ys.traits(system).traits}
    assert [listed[name]["kind"] for name in ("poison", "riposte", "poisoned")] == ["trait", "house rule", "condition"]
    poison = {"amount": "D4", "turns": 3} if system == "eldritch" else {"amount": 1, "turns": 2}
    assert listed["poison"]["settings"] == poison
    for name, trait in game_called(system).traits.items():
        copied = define(name, tomllib.loads(ys.traits(system, name).toml)["traits"][name])
        assert (copied, copied.attacks, copied.about) == (trait, trait.attacks, listed[name]["about"])


def test_a_printed_trait_can_be_changed_and_played(yarps):
    printed = yarps("traits", "eldritch", "Healing potion").out
    Path("mine.toml").write_text(printed.replace("doses = 1", "doses = 5") + "[rules]\nhealing_potion = true\n")
    schedule = ys.load("ambush").overlay("mine.toml").schedule
    assert schedule == ys.load("ambush").set({"rules.healing_potion.doses": 5}).schedule
    assert "doses = 5" in yarps("traits", "eldritch", "healing_potion", "--rules", "mine.toml").out


def test_every_form_of_output(yarps):
    assert json.loads(yarps("traits", "yarps", "stun", "--json").out)["applies"] == ["stunned"]
    assert yarps("traits", "yarps", "stun", "--markdown").out.startswith("```toml\n")
    assert "| stun | at = 1, turns = 1 |" in yarps("traits", "yarps", "--markdown").out
    for name in ([], ["stun"]):
        assert yarps("traits", "yarps", *name, "--csv", "traits.csv", "--force").code == 0
        rows = csv.DictReader(Path("traits.csv").read_text(encoding="utf-8-sig").splitlines())
        assert "at = 1, turns = 1" in [row["settings"] for row in rows]
    assert "Did you mean 'poison'" in yarps("traits", "yarps", "poisn").err


def test_a_users_text_stays_text():
    overlay = {"traits": {"odd": {"about": '<b>``` """ \\', "turn": "heal(me, 1)\nheal(me, 2)  # '''\"\"\" \\n"}}}
    answer = ys.traits("yarps", "odd", rules=overlay)
    assert tomllib.loads(answer.toml) == overlay
    assert "<b>" not in answer._repr_html_()
    assert answer.to_markdown().startswith("````")


def test_rules_lists_house_rules_and_traits_of_ones_own():
    overlay = {"traits": {"rage": {"about": "Angry.", "attack": "threat += 1"}}, "rules": {"stun": 2}}
    rows = {row["name"]: row for row in ys.rules("eldritch", rules=overlay, set={"rules.stun.turns": 3}).rules}
    assert (rows["stun"]["value"], rows["stun"]["basis"]) == ({"at": 2, "turns": 3}, "changed")
    assert (rows["cleave"]["value"], rows["cleave"]["basis"]) == (None, "ours")
    assert (rows["rage"]["kind"], rows["rage"]["about"]) == ("trait", "Angry.")
    assert "poison" not in rows


def test_a_setting_given_without_its_name_is_named_in_the_footer():
    @ys.house_rule("eldritch", "threat")
    def keen(threat, *, bonus=1):
        return threat + bonus

    scenario = ys.load("ambush").set({"rules.poison": "D6", "rules.keen": 2})
    footer = ys.sheet(scenario, set={"rules.poison.turns": 2, "rules.keen.bonus": 3}).footer
    assert footer.endswith('poison={"amount": "D6", "turns": 2} and keen={"bonus": 3}')


def test_changes_to_ready_made_traits_are_known():
    changes = {"traits.poison.settings.amount": "D6", "traits.stun.settings.at": 5, "traits.cleave.turn": "heal(me, 1)"}
    changed = ys.load("ambush").set(changes | {"traits.mine.turn": "heal(me, 1)"}).ruleset.changed_traits
    assert changed == {("traits", "poison", "settings", "amount"): "D6", ("traits", "cleave"): "rewritten"}


def test_a_sheet_shows_all_that_a_file_says_of_him():
    ogre = {"traits": ["poison", "flight"], "line": "back", "target": "weakest", "notes": "Hates elves."}
    ogre |= {"assumed": "no armour", "not_played": ["Evil eye"]}
    answer = ys.sheet("ambush", set={"foes.Ogre": ogre})
    text = " ".join(repr(answer).split())
    for words in ("poison (amount D4, turns 3)", "back line", "targets: weakest", "notes: Hates elves."):
        assert words in text
    for words in ("assumed: no armour", "not played: Evil eye", "poisoned: Is hurt at the start"):
        assert words in text
    row = answer.combatants[-1]
    assert (row["line"], row["traits"][1], row["not_played"]) == ("back", "flight", ["Evil eye"])


def test_a_switch_is_listed_as_true_or_false(yarps):
    assert "points = 1, for_foes = false" in yarps("traits", "yarps").out
