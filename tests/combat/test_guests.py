"""Guests, heroes who are left out, and encounters that are no fights, in days that leave nothing to chance."""

from flat_fights import both_games, fight, one

import yarps_sim as ys


def day(system, party, *encounters, **keys):
    table = fight(system, party, {}, 9, **keys)
    del table["foes"]
    return table | {"encounters": dict(zip("ABC", encounters, strict=False))}


def endings(table):
    return {name for name, share in ys.fight(table, runs=8, workers=1).endings.items() if share.value}


def test_a_guest_in_a_later_encounter_may_have_rolled_hit_points():
    rat = {"foes": {"Rat": one("eldritch", 1, 1)}}
    table = day("eldritch", {"Ann": one("eldritch", 9, 2, True)}, rat, rat | {"party": {"Wen": {"hit_points": "2D6"}}})
    assert endings(table) == {"foes_down"}


def test_a_healer_spends_nothing_on_a_guest_before_they_meet():
    healer = one("eldritch", 9, 2, True, abilities=["Arcanum D8 > Mystic D8"])
    healer["spells"] = [{"effect": "restore", "when": "round > 5"}]
    rat, wounded = {"foes": {"Rat": one("eldritch", 1, 1)}}, {"hit_points": 30, "start": {"toughness": 2}}
    table = day("eldritch", {"Ann": healer}, rat, rat | {"party": {"Wen": wounded}})
    assert not [event for event in ys.replay(table, 0).events if event["kind"] == "cast"]


@both_games
def test_a_skipped_encounter_is_not_lost_when_all_who_stand_are_left_out_of_it(system):
    party = {"Ann": one(system, 9, 1, True), "Bob": one(system, 1, 1)}
    first = {"foes": {"Orc": one(system, 1, 2, True) | {"target": "Bob"}}}
    skipped = {"foes": {"Orc": one(system, 1, 1, count=0)}, "party": {"Ann": {"count": 0}}}
    table = day(system, party, first, skipped)
    table["rules"] |= {"first_aid": "none"} if system == "yarps" else {}
    assert endings(table) == {"objective_met"}


def test_a_hazard_that_leaves_nobody_standing_ends_as_party_down_though_one_fled():
    party = {"Ann": one("eldritch", 1, 1), "Bob": one("eldritch", 9, 1, traits=["timid"])}
    pit = {"hazard": {"check": "Endurance", "against": "99", "damage": "2"}}
    assert endings(day("eldritch", party, pit, traits={"timid": {"ally_falls": "flee()"}})) == {"party_down"}
