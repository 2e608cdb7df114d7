"""Bow or blade, who can guard, and whom a spell that hinders or a simultaneous blow goes for."""

import pytest

import yarps_sim as ys

DUMMY = {"attack": "1", "hit_points": 500}
ONE_ROUND = {"max_rounds": 1}


def lines(table):
    return str(ys.replay({"system": "erp", **table}))


def fought(party, foes, **rules):
    return ys.fight({"system": "erp", "party": party, "foes": foes, "rules": rules}, runs=10)


def taken(result):
    """What each has lost of their Toughness in a fight without dice."""
    return {row["combatant"]: row["mean"] for row in result.rows("flow") if row["into"] == "toughness"}


@pytest.mark.parametrize("line", ["front", "back"])
def test_a_dagger_never_makes_an_archer_worse(line):
    bowmen = {"count": 5, "line": line, "attack": "D4", "missile_attack": "2D8+2", "hit_points": 16}
    both, bow = (
        {"include": ["eldritch-party"], "foes": {"Bowman": bowmen | more}} for more in ({}, {"prefers_missile": True})
    )
    assert ys.fight(both, runs=500).rows("summary") == ys.fight(bow, runs=500).rows("summary")


@pytest.mark.parametrize(
    ("keys", "dealt"),
    [
        ({"missile_attack": "6"}, 6),
        ({"missile_attack": "5"}, 5),
        ({"missile_attack": "6", "attacks": 2}, 10),
        ({"missile_attack": {"attack": "9", "uses": 1}}, 5),
    ],
)
def test_the_stronger_turn_that_can_be_repeated_is_taken(keys, dealt):
    assert taken(fought({"A": DUMMY | {"attack": "5"} | keys}, {"X": DUMMY}, **ONE_ROUND))["X"] == dealt


def test_in_yarps_the_higher_attack_is_taken():
    archer = {"skills": {"Kyujutsu": "Great", "Kenjutsu": "Poor"}, "weapon": "sword", "missile_attack": "bow"}
    table = {"system": "yarps", "party": {"A": archer}, "foes": {"X": {"combat_skill": "Fair"}}}
    assert ys.load(table).party[0].sheet.conduct.archer
    assert not ys.load(table).set({"party.A.skills.Kenjutsu": "Great"}).party[0].sheet.conduct.archer


def test_a_flier_who_shoots_never_swoops():
    assert "A" not in taken(fought({"A": DUMMY | {"missile_attack": "6", "flies": True}}, {"X": DUMMY}, max_rounds=4))


@pytest.mark.parametrize(("reading", "dealt"), [("shoot", 18), ("draw", 8)])
def test_an_engaged_archer_shoots_or_draws(reading, dealt):
    archer = DUMMY | {"missile_attack": "6", "phase": "D12"}
    assert taken(fought({"A": archer}, {"X": DUMMY}, max_rounds=3, engaged_archers=reading))["X"] == dealt


@pytest.mark.parametrize(
    ("guard", "keys", "kind", "hit"),
    [
        ({}, {}, "melee", "Guard"),
        ({"line": "back"}, {}, "melee", "Mira"),
        ({"line": "back"}, {}, "missile", "Mira"),
        ({}, {"frontage": 1, "doorway": "Mira"}, "melee", "Mira"),
        ({}, {"frontage": 1, "doorway": "Mira"}, "missile", "Guard"),
    ],
)
def test_a_guard_must_be_placed_to_step_in(guard, keys, kind, hit):
    party = {"Mira": DUMMY, "Guard": DUMMY | {"guards": "Mira"} | guard}
    foes = {"X": DUMMY | {"target": "Mira", "attack_kind": kind}}
    result = ys.fight({"system": "erp", "party": party, "foes": foes, "rules": ONE_ROUND, **keys}, runs=10)
    assert taken(result).keys() - {"X"} == {hit}


def test_a_blow_that_a_guard_cannot_take_does_not_use_up_the_round():
    party = {"Mira": DUMMY, "Guard": DUMMY | {"guards": "Mira"}}
    foes = {"X": DUMMY | {"target": "Mira", "attacks": [{}, {"attack": "3", "attack_kind": "missile"}]}}
    table = {"system": "erp", "party": party, "foes": foes, "rules": ONE_ROUND, "frontage": 1, "doorway": "Mira"}
    assert taken(ys.fight(table, runs=10))["Guard"] == 3


@pytest.mark.parametrize(("target", "cursed"), [({}, "Ogre 2"), ({"target": "Imp"}, "Imp")])
def test_a_spell_that_hinders_goes_to_the_strongest_with_most_life(target, cursed):
    mage = DUMMY | {"abilities": ["Arcanum D12"], "spells": "curse", "phase": "D6"} | target
    weak = {"resilience": 0}
    foes = {
        "Imp": {"attack": "8", "hit_points": 2} | weak,
        "Ogre": {"attack": "9", "hit_points": 90, "count": 2} | weak,
    }
    party = {"Mage": mage, "Thug": DUMMY | {"phase": "D12", "target": "Ogre 1"}}
    (line,) = [
        line for line in lines({"party": party, "foes": foes, "rules": ONE_ROUND}).splitlines() if "Resil" in line
    ]
    assert cursed in line


def test_under_simultaneous_damage_the_fallen_act_and_are_not_picked():
    foes = {"Rat": {"attack": "2", "hit_points": 1, "count": 3}}
    result = fought({"A": DUMMY | {"attack": "9", "count": 3, "phase": "D12"}}, foes, simultaneous_damage=True)
    assert result.rounds.mean.value == 1
    assert sum(lost for name, lost in taken(result).items() if name.startswith("A")) == pytest.approx(6)


def test_a_warning_that_nobody_can_be_disarmed():
    table = {"system": "erp", "party": {"A": {"weapon": "axe", "disarm": True}}, "foes": {"X": DUMMY}}
    assert "A can disarm nobody here, since no enemy has a `weapon`." in ys.load(table).warnings()
    assert not ys.load(table | {"foes": {"X": {"weapon": "axe"}}}).warnings()
