"""The keys that say who stands where, who comes and goes, and hazards: their slips, in both games."""

import tomllib

import pytest

import yarps_sim as ys
from yarps_sim.base.merging import merge

USUAL = {"eldritch": {"attack": "D8", "hit_points": 12}, "yarps": {"combat_skill": "Good", "weapon": "sword"}}
TRAP = 'encounters.Pit.hazard = { check = "Speed", against = "hard", '


def day(system, line=""):
    own = USUAL[system]
    encounters = {"Gate": {"foes": {"Orc": own | {"count": 2}, "Chief": own}}, "Hall": {"foes": {"Rat": own}}}
    table = {"system": system, "party": {"Ann": own, "Bob": own}, "encounters": encounters}
    return ys.load(merge(table, tomllib.loads(line)))


@pytest.mark.parametrize("system", USUAL)
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('party.Ann.target = "Cheif"', "party.Ann.target: unknown target.*Did you mean 'Chief'"),
        ('party.Ann.target = ["weakest", "Chief"]', "must come last"),
        ('party.Ann.guards = "Bobb"', "unknown combatant.*Did you mean 'Bob'"),
        ("party.Ann.traits.breath.every = 0", "party.Ann.traits.breath.every: "),
        ('party.Ann.guards = "Orc"', "is an enemy of Ann"),
        ('party.Ann.guards = "ann"', "party.Ann.guards: a combatant cannot guard themselves"),
        ('party.Ann.count = "D4"', "^party.Ann.count: in a series"),
        ('party.Ann.missile_attack = { weapon = "bow", attack_kind = "melee" }', "cannot be a melee attack"),
        ('encounters.Gate.foes.Orc.flees = "Cheif.down"', "Did you mean 'Chief'"),
        ('encounters.Gate.foes.Orc.count = "1000D1000"', "no more than 500"),
        ('encounters.Hall.foes.Rat.flees = "Chief.down"', "Rat.flees: Chief is not in this encounter"),
        ("encounters.Hall.foes.Rat.flees = \"who('Orc 2').down\"", "Orc 2 is not in this encounter"),
        ('encounters.Hall.foes.Rat.guards = "Chief"', "Rat.guards: Chief is not in this encounter"),
        (
            'encounters.Hall.foes.Rat.attacks = [{ when = "Chief.standing" }]',
            "Rat.attacks: Chief is not in this encounter",
        ),
        (TRAP + 'damage = 1, who = "Rat" }', "hazard.who: unknown hero"),
        (TRAP + "damage = -1 }", "hazard.damage: .* always below 0"),
    ],
)
def test_a_slip_is_refused_by_its_place(system, line, message):
    with pytest.raises(ys.InputError, match=message):
        day(system, line)


@pytest.mark.parametrize("system", USUAL)
def test_a_name_may_be_missing_from_some_of_his_encounters(system):
    both = day(system).set({"encounters.Hall.foes.Orc": USUAL[system], "party.Ann.target": "Rat"})
    fleeing = both.set({"foes.Orc.flees": "Chief.down"})
    assert [group.sheet.conduct.flees.text for _, group in fleeing.groups() if group.name == "Orc"] == [
        "Chief.down"
    ] * 2


@pytest.mark.parametrize("system", USUAL)
@pytest.mark.parametrize(("key", "value"), [("flees", "round > 1"), ("guards", "Bob"), ("missile_attack", "bow")])
def test_false_takes_a_key_away(system, key, value):
    given = day(system).set({f"party.Ann.{key}": value})
    assert given.schedule != given.set({f"party.Ann.{key}": False}).schedule == day(system).schedule


def test_harming_all_needs_one_who_checks_for_all():
    assert "suffers alone" in day("eldritch", TRAP + 'damage = 1, harms = "all" }').warnings()[0]
    assert day("eldritch", TRAP + 'damage = 1, harms = "all", who = "best" }').warnings() == []


def test_a_trait_that_nobody_has_is_named_as_unused():
    defined = day("eldritch", """traits.gaze.turn = "apply(enemy, 'dazed', 1)"\ntraits.dazed.helpless = true""")
    assert defined.unused_rules == ["traits.gaze", "traits.dazed"]
    assert defined.set({"party.Ann.traits": ["gaze"]}).unused_rules == []


def test_a_traits_first_setting_is_saved_under_its_name():
    changed = day("eldritch", 'party.Ann.traits.poison = "D6"').set({"party.Ann.traits.poison.turns": 2})
    assert changed.to_dict()["party"]["Ann"]["traits"] == {"poison": {"amount": "D6", "turns": 2}}


def test_a_rank_as_a_hazards_difficulty_gets_the_list_of_difficulties():
    with pytest.raises(ys.InputError, match=r"hazard.against: unknown difficulty 'Good'.*Routine"):
        day("yarps", 'encounters.Pit.hazard = { check = "Speed", against = "Good", damage = 1 }')
