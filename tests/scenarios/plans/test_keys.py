import random

import generate
import pytest
from engine.test_scalar import assert_agree
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys

MAGE = {"abilities": ["Arcanum D12 > Mystic D12", "Willpower D12"], "attack": "1", "toughness": 30}
BOLT, HEX = {"name": "Bolt", "effect": "harm"}, {"name": "Hex", "effect": "curse"}
FOES = {
    "Imp": {"attack": "D4", "hit_points": 40, "resilience": 0},
    "Ogre": {"attack": "2D10", "hit_points": 90, "resilience": 0},
}
TABLE = eldritch({"Mira": MAGE | {"spells": [HEX, BOLT]}}, FOES) | {"rules": {"party_plans": False}}


def targets(changes, kind):
    events = ys.replay(TABLE, set=changes).to_dict()["events"]
    return [event["target"] for event in events if event["kind"] == kind and event["actor"] == "Mira"]


def test_a_kill_order_turns_attacks_and_leaves_hindering_spells_to_the_strongest():
    assert targets({"party.Mira.kill_order": ["Imp"]}, "curse")[0] == "Ogre"
    assert targets({"party.Mira.target": ["Imp"]}, "curse")[0] == "Imp"
    only_bolts = {"party.Mira.spell_order": "bolt"}
    assert targets(only_bolts, "attack")[0] == "Ogre" and targets(only_bolts, "curse") == []
    assert targets(only_bolts | {"party.Mira.kill_order": "imp"}, "attack")[0] == "Imp"


def test_a_kill_order_makes_a_foe_sensible():
    table, hero = eldritch(HEROES, {"Orc": ORC | {"count": 3}}), next(iter(HEROES))
    ways = ({"foes.Orc.kill_order": hero}, {"foes.Orc.target": [hero, "sensible"]})
    first, second = (ys.load(table).set(changes).schedule for changes in ways)
    assert first == second != ys.load(table).schedule


def test_spells_of_one_name_are_told_apart_by_their_numbers():
    twins = {"party.Mira.spells": [BOLT, BOLT | {"cost": 0}], "party.Mira.spell_order": ["Bolt (spell 2)"]}
    assert ys.load(TABLE).set(twins).hero("Mira").sheet.spell_order == (1,)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"party.Mira.kill_order": ["Ogr"]}, "Did you mean 'Ogre'"),
        ({"party.Mira.kill_order": ["Mira"]}, "unknown enemy"),
        ({"party.Mira.kill_order": ["Imp", "imp"]}, "stands twice"),
        ({"party.Mira.kill_order": [1]}, "should be some text"),
        ({"party.Mira.kill_order": [f"Imp {n}" for n in range(2000)]}, "is limited to"),
        ({"party.Mira.spell_order": ["Bold"]}, "Did you mean 'Bolt'"),
        ({"foes.Imp.spell_order": ["Bolt"]}, "unknown spell"),
        ({"party.Mira.plans": "maybe"}, "neither true nor false"),
    ],
)
def test_bad_input_is_refused(changes, words):
    with pytest.raises(ys.InputError, match=words):
        ys.load(TABLE).set(changes)


@pytest.mark.parametrize("heading", ["Plans", "Plane", "Kill order", "Spell order"])
def test_a_column_of_a_roster_with_such_a_name_stays_a_note(tmp_path, heading):
    (tmp_path / "mine.csv").write_text(f"name,attack,hit_points,{heading}\nImp,D4,9,To rule the world\n")
    scenario = ys.load({**TABLE, "rosters": [str(tmp_path / "mine.csv")], "foes": {"Imp": {}}})
    assert scenario.encounters[0].sides[1][0].sheet.entry.notes == f"{heading}: To rule the world"


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(4))
def test_the_scalar_version_agrees(system, seed):
    rng = random.Random(seed)
    table = {
        "system": system,
        "party": generate.side(rng, system, "ABC", 2),
        "foes": generate.side(rng, system, "XYZ", 2),
    }
    for side, enemies in (("party", "XYZ"), ("foes", "ABC")):
        for group in table[side].values():
            group["kill_order"] = rng.sample(enemies, rng.randint(0, 2))
            if effects := [spell["effect"] for spell in group.get("spells", [])]:
                group["spell_order"] = rng.sample(effects, rng.randint(0, len(effects)))
    assert_agree(table | {"rules": {"max_rounds": 15}})


def test_a_member_in_a_kill_order_is_passed_over_as_his_group_would_be():
    foes = {"Golem": {"attack": "1", "hit_points": 9, "armour": "50", "count": 2}, "Imp": FOES["Imp"]}
    table = eldritch({"Mira": {"attack": "5", "hit_points": 90, "kill_order": ["Golem 2"]}}, foes)
    blows = [event for event in ys.replay(table, 0).events if event["kind"] == "attack" and event["actor"] == "Mira"]
    assert blows[0]["target"] == "Imp"
