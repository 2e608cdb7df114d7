"""Every mistake that a file has is reported at once, and none that another has caused."""

import random
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim.base.merging import merge
from yarps_sim.scenarios.paths import nested

SALTMARSH = Path(__file__).with_name("saltmarsh.toml")
MISTAKES = {
    "titel": "The bell",
    "chosen_route": "Sewer",
    "rules.max_rounds": "many",
    "rules.cleeve": True,
    "party.Archer.armour": "lether",
    "party.Archer.line": "middle",
    "party.Swordsman.abilities": ["Melee D7"],
    "party.Gegdin.target": "Nobody",
    "encounters.Causeway.frontage": "two",
    "encounters.Causeway.foes.Bandit.count": "four",
    "encounters.Causeway.foes.Lookout.from": "Mill Slingr",
    "encounters.Chase.only_if": 'encounter("Belfry").won',
    "encounters.Chase.hazard.needs": 9,
    "encounters.Chase.hazard.against": "trivail",
    "encounters.Gate.goes_onn": True,
    "encounters.Gate.retreat.party": 7,
    "encounters.Cells.only_if": 'encounter("Gat").lost',
    "encounters.Cells.rest.toughnes": 2,
    "encounters.Belfry.loses": "Acolyt.down",
    "encounters.Belfry.gains.Shieldbearer.count": 2,
    "encounters.Belfry.foes.Abbess.attack": "2D",
    "encounters.Belfry.foes.Abbess.armour": "hied",
    "encounters.Belfry.foes.Unicorn": {"count": 2},
}


def error_with(mistakes, example=SALTMARSH):
    table = ys.load(example).to_dict()
    for path, value in mistakes.items():
        table = merge(table, nested({}, tuple(path.split(".")), value))
    with pytest.raises(ys.InputError) as raised:
        ys.load(table)
    return raised.value


def places(error):
    return sorted(".".join(one.path) for one in (error, *error.others))


@pytest.mark.parametrize("path", MISTAKES)
def test_one_mistake_causes_no_others(path):
    assert error_with({path: MISTAKES[path]}).others == []


@pytest.mark.parametrize("seed", range(12))
def test_several_are_each_reported_once(seed):
    chosen = dict(random.Random(seed).sample(list(MISTAKES.items()), 6))
    alone = [place for path, value in chosen.items() for place in places(error_with({path: value}))]
    assert places(error_with(chosen)) == sorted(alone)


def test_at_most_ten_are_told():
    lines = str(error_with(MISTAKES)).splitlines()
    assert lines[0] == "the first 10 mistakes:" and sum(line[0].isdigit() for line in lines) == 10


def test_the_same_slip_twice_is_two_mistakes():
    error = error_with({"foes.Orc.armour": "hied", "foes.Ogre.armour": "hied"}, "ambush")
    assert places(error) == ["foes.Ogre.armour", "foes.Orc.armour"] and "there are 2 mistakes" in str(error)
    error = error_with({"foes.Elk": {"from": "Elck"}, "foes.Stag": {"from": "Elck"}}, "ambush")
    assert places(error) == ["foes.Elk", "foes.Stag"]


@pytest.mark.parametrize(
    "mistake",
    [
        {"foes.Troll": {"from": "Trol"}, "wins": "Troll.down", "party.Archer.target": "Troll"},
        {"foes.Orc.count": "five", "wins": "who('Orc 4').down"},
        {"surprised": "us", "surprise_check": "40%"},
        {"foes.Troll": {"atack": "D6", "hit_points": 9}},
        {"rules.weapons.maul": {"chain": 3}, "party.Gegdin.weapon": "maul"},
        {"bestiary.Elk": {"attack": "D", "hit_points": 5}, "foes.Elk": {}, "foes.Stag": {"from": "Elk"}},
        {"bestiary.Elk": 3, "foes.Elk": {"count": 2}},
        {"traits.rage": 3, "foes.Orc.traits": ["rage"]},
        {"rules.max_rounds": "many", "wins": "round >= 150"},
        {"rosters": ["no-such-roster"], "foes.Troll": {"count": 2}},
    ],
)
def test_what_depends_on_a_mistake_is_not_reported(mistake):
    assert error_with(mistake, "ambush").others == []
