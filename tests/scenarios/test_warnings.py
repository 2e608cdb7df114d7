"""Each warning, what silences it, and that the fights bear it out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yarps_sim as ys
from yarps_sim.base.merging import merge

HERO = {"attack": "D6", "hit_points": 30}
CASTER = {"abilities": ["Arcanum D4 > Mystic D4"], "weapon": "dagger", "hit_points": 30}
CURSE = [{"name": "Wither", "effect": "curse"}]


def scenario(hero=None, foe=None, system="eldritch", **more):
    usual = HERO if system == "eldritch" else {"combat_skill": "Fair", "weapon": "small", "armour": "normal"}
    sides = {"party": {"Ann": usual | (hero or {})}, "foes": {"Golem": usual | (foe or {})}}
    return ys.load(merge({"system": system, "rules": {"max_rounds": 12}, **sides}, more))


def is_ever_down(fought, name):
    return any(risk.counts["down"] for risk in ys.fight(fought, runs=300).combatants if risk.group == name)


SAFE = [
    ({}, {"armour": 6}, "armour stops every threat"),
    ({}, {"armour": "D4", "traits": {"damage_resistance": 5}}, "damage resistance"),
    ({}, {"traits": {"immunity": ["fire", "melee"]}}, "immune"),
    ({}, {"flies": True, "attack_kind": "missile"}, "in the air"),
    ({"attack": 0}, {}, "no threat"),
    ({"attacks": [{"uses": 0}]}, {}, "no attack of theirs"),
    ({"traits": ["poison", "riposte", "fear"]}, {"armour": 6}, "armour"),
]


@pytest.mark.parametrize(("hero", "foe", "reason"), SAFE)
def test_one_who_cannot_be_hurt_is_named(hero, foe, reason):
    fought = scenario(hero, foe | {"hit_points": 1})
    (warning,) = fought.warnings()
    assert warning.startswith("The party cannot hurt Golem at all") and reason in warning
    assert not is_ever_down(fought, "Golem")


HELPED = [
    ({"attack": "D6+1"}, {}, {}),
    ({"attack": "D6!"}, {}, {}),
    ({"traits": ["aura"]}, {}, {}),
    ({"traits": ["pack_tactics"], "count": 2}, {}, {}),
    ({"traits": {"breath": "2D6"}}, {}, {}),
    ({"abilities": CASTER["abilities"], "spells": "augment"}, {}, {}),
    ({}, {"traits": ["stances"]}, {}),
    ({}, {}, {"rules": {"called_shot": True}}),
    ({}, {}, {"rules": {"armour_wear": True}}),
    ({}, {"traits": {"damage_resistance": -1}, "armour": 5}, {}),
    ({"traits": ["rust"]}, {}, {"traits": {"rust": {"attack": "armour = 0"}}}),
    ({"traits": ["gaze"]}, {}, {"traits": {"gaze": {"turn": "apply(enemy, 'poisoned', 2)"}}}),
    ({}, {"armour": 0, "flies": True}, {}),
    ({"missile_attack": "D4"}, {"armour": 0, "flies": True, "attack_kind": "missile"}, {}),
]


@pytest.mark.parametrize(("hero", "foe", "more"), HELPED)
def test_no_warning_where_something_gets_through(hero, foe, more):
    fought = scenario(hero, {"armour": 6, "hit_points": 1} | foe, **more)
    assert fought.warnings() == []
    assert is_ever_down(fought, "Golem")


@settings(max_examples=25)
@given(st.integers(0, 5), st.sampled_from([{}, {"resolution": True}, {"wounds": True}, {"table": {"-2": 1}}]))
def test_a_guard_is_too_high_exactly_when_no_attack_succeeds(modifier, rules):
    fought = scenario({"hits_to_down": 100, "guard_modifier": -9}, {"guard_modifier": modifier}, "yarps", rules=rules)
    fought = fought.set({"foes.Golem.attack_modifier": -10})
    assert any("hurt Golem" in warning for warning in fought.warnings()) != is_ever_down(fought, "Golem")


@pytest.mark.parametrize(
    ("spells", "foe", "rules", "reason"),
    [
        (CURSE, {}, {}, "too much Resilience"),
        (CURSE, {"resilience": 8}, {"resilience_mode": "threshold"}, "too much Resilience"),
        (CURSE, {"resilience": 48}, {"casting": "first"}, "too much Resilience"),
        (CURSE, {"resilience": 1, "traits": {"immunity": "curse"}}, {}, "is immune"),
        ([{"effect": "harm", "cost": 13}], {}, {}, "it costs 13 spell points, and they have 12"),
        ("conjure", {}, {}, "conjured = true"),
        ("influence", {"resilience": 1}, {}, "while an ally stands"),
        (CURSE, {"resilience": 14}, {}, None),
        (CURSE, {"resilience": 7}, {"resilience_mode": "threshold"}, None),
        (CURSE, {}, {"casting": "first"}, None),
        ("banish", {}, {}, None),
    ],
)
def test_a_spell_that_can_never_take_hold(spells, foe, rules, reason):
    warnings = scenario(CASTER | {"spells": spells}, foe, rules=rules).warnings()
    assert [reason in warning for warning in warnings] == ([True] if reason else [])


def test_a_stronger_ally_wears_resilience_down_for_him():
    mage = {"abilities": ["Arcanum D12 > Mystic D12"], "weapon": "dagger", "spells": CURSE}
    assert scenario(CASTER | {"spells": CURSE}, party={"Mage": mage}).warnings() == []


def test_the_conjured_need_a_conjurer():
    hound = {"foes": {"Hound": HERO | {"conjured": True}}}
    assert "Hound never joins" in scenario(**hound).warnings()[0]
    assert scenario({}, CASTER | {"spells": "conjure"}, **hound).warnings() == []


def test_retreat_of_unequals_points_to_flees():
    def warnings(count, hit_points):
        return scenario(
            foes={"Rat": HERO | {"count": count, "hit_points": hit_points}}, retreat={"foes": 0.75}
        ).warnings()

    assert "Golem leaves too once enough of Rat are down" in warnings(4, 8)[0]
    assert warnings(4, 20) == warnings(1, 8) == []


def test_nothing_to_shoot():
    def warnings(hero):
        return scenario(hero, party={"Bob": HERO}, distance=2).warnings()

    back, distance = warnings({"line": "back"})
    assert back.endswith(": Ann.") and "the 2 rounds of `distance`" in distance
    assert warnings({"line": "back", "missile_attack": "D6"}) == warnings({"line": "back", "traits": ["aura"]}) == []


def test_a_series_names_the_encounter_unless_it_is_all():
    encounters = {"Gate": {"foes": {"Golem": HERO | {"armour": 20}}}, "Hall": {"foes": {"Rat": HERO}}}
    day = ys.load({"system": "eldritch", "party": {"Ann": CASTER | {"spells": "conjure"}}, "encounters": encounters})
    assert [warning[:14] for warning in day.warnings()] == ["Gate: The part", "Ann's conjure "]


def test_an_arrival_after_the_last_round():
    assert "before Golem can arrive" in scenario({}, {"arrives": 13}).warnings()[0]
    assert scenario({}, {"arrives": 12}).warnings() == []


def test_a_stun_that_no_attack_in_yarps_can_reach():
    duel = ys.load("duel").set({"rules.hits_to_down": 6, "rules.stun": 5})
    assert duel.warnings() == ["`stun` stuns nobody at 5 hits: an attack does 1, or kills. Give it `at = 1`."]
    assert duel.set({"rules.stun.at": 1}).warnings() == []
    assert duel.set({"rules.simultaneous_damage": True}).warnings() == []
    assert duel.set({"traits.heavy.damaged": "damage += 4", "rules.heavy": True}).warnings() == []


@pytest.mark.parametrize(
    ("count", "loses", "is_warned"),
    [("D2-1", "not Priest.down", True), ("D2-1", "Priest.standing", False), ("D2", "not Priest.down", False)],
)
def test_a_ritual_that_is_completed_without_its_priest(count, loses, is_warned):
    fought = scenario(foes={"Priest": HERO | {"count": count}}, loses=f"round >= 3 and {loses}")
    assert any("also holds when Priest is not there" in line for line in fought.warnings()) == is_warned
