"""What one encounter of a series changes: its heroes, its guests and its rules."""

import pytest
from flat_fights import LIFE, both_games, fight, one

import yarps_sim as ys


def day(system, **second):
    """In each encounter an orc, who goes first, lands two blows on the first of the party."""
    orc = {"foes": {"Orc": one(system, 2, 3, True)}}
    table = fight(system, {"Ann": one(system, 9, 2, True), "Bob": one(system, 9, 1)}, {}, 9)
    del table["foes"]
    return table | {"encounters": {"Gate": orc, "Hall": orc | second, "Roof": orc}}


def life_on_reaching(result, index):
    rows = result.encounters[index].start_rows()
    return {row["combatant"]: row["mean"] for row in rows if row["stat"] == LIFE[result.scenario.game.name]}


@both_games
def test_a_hero_who_is_left_out_keeps_her_wounds_and_takes_no_more(system):
    table = day(system, party={"ann": {"count": 0}, "Bob": {"line": "front"}}, wins="round >= 3")
    result = ys.fight(table, runs=4)
    assert life_on_reaching(result, 1) == {"Bob": 9}
    assert life_on_reaching(result, 2) == {"Ann": 7, "Bob": 6}
    assert "Hall: Left out of it: Ann." in str(result)
    rows = ys.records(table, runs=2).to_frame("combatants")
    assert set(rows[rows.encounter == "Hall"].name) == {"Bob", "Orc"}


@both_games
def test_a_change_to_a_hero_lasts_one_encounter(system):
    result = ys.fight(day(system), set={"encounters.Hall.party.Ann.attacks": 2}, runs=4)
    assert [part.rounds.mean.value for part in result.encounters] == [2, 1, 2]
    assert life_on_reaching(result, 2)["Ann"] == 6


@both_games
@pytest.mark.parametrize("is_npc", [True, False])
def test_a_guest_is_in_one_encounter_and_counts_only_as_a_hero(system, is_npc):
    guest = one(system, 1, 0) | ({} if is_npc else {"npc": False})
    foes = {"Orc": one(system, 2, 3, True, target=["Abe", "Ann"])}
    result = ys.fight(day(system, party={"Abe": guest}, foes=foes), runs=4)
    assert (result.measure("Abe.down").value, result.any_down.value) == (1, 0 if is_npc else 1)
    assert life_on_reaching(result, 2) == {"Ann": 6, "Bob": 9}


@both_games
def test_an_avoided_or_skipped_encounter_still_has_its_rest(system):
    rest = {"toughness" if system == "eldritch" else "hits": 1}
    for keys in ({"avoid_check": "100%"}, {"foes": {"Orc": one(system, 2, 3, True, count=0)}}):
        result = ys.fight(day(system, rest=rest, **keys), runs=4)
        assert life_on_reaching(result, 2)["Ann"] == 8 and result.rounds.mean.value == 4
        assert result.encounters[1].endings["objective_met"].value == result.endings["foes_down"].value == 1


@both_games
def test_a_day_has_the_ending_of_its_last_encounter(system):
    result = ys.fight(day(system, loses="round >= 1"), runs=4)
    assert result.endings["objective_failed"].value == 1 and result.encounters[2].runs == 0


@both_games
def test_an_encounter_has_rules_of_its_own(system):
    result = ys.fight(day(system, rules={"max_rounds": 1}), runs=4)
    assert [part.measure("unresolved").value for part in result.encounters[:2]] == [0, 1]
    assert "changed rules" in result.footer and "encounters.Hall.rules.max_rounds=1" in result.footer


def test_a_path_reaches_a_heros_spell_and_every_hero():
    changes = {"encounters.Gate.party.*.target": "random", "encounters.Gate.party.Mira.spells.1.cost": 9}
    before, (gate, after, *_) = ys.load("evening").hero("Mira"), ys.load("evening").set(changes).encounters
    assert {hero.sheet.target for hero in gate.sides[0]} == {"random"}
    changed, unchanged = ({hero.name: hero for hero in one.sides[0]}["Mira"] for one in (gate, after))
    assert [spell.cost for spell in changed.sheet.spells] == [9, *(spell.cost for spell in before.sheet.spells[1:])]
    assert unchanged.entry == before.entry


def test_variants_with_other_guests_count_as_they_do_alone():
    guest = {"attack": "D6", "hit_points": 8}
    variants = [
        {"encounters.Gate.party.Abe": guest},
        {"encounters.Gate.party.Zed": guest | {"npc": False}},
        {"encounters.Gate.party.Sunniva.count": 0},
        {"encounters.Gate.frontage": 1},
    ]
    together = ys.compare("evening", variants, runs=300, workers=1).variants
    for changes, variant in zip(variants, together, strict=True):
        alone = ys.fight("evening", set=changes, runs=300, workers=1)
        assert variant.result.summary() == alone.summary() and variant.result.combatants == alone.combatants


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"party": {"Anne": {"line": "back"}}}, "Hall.party.Anne: unknown hero.*Did you mean 'Ann'"),
        ({"party": {"Ann": {"hit_points": 3}}}, "Hall.party.Ann.hit_points: an encounter cannot change"),
        ({"party": {"Ann": {"count": 2}}}, "can only leave Ann out"),
        ({"party": {"Ann": {"count": 0}, "Bob": {"count": 0}}}, "Hall.party: nobody stands"),
        ({"party": {"Ann": 3}}, "should be a combatant's keys"),
        ({"rules": {"darknes": True}}, "Hall.rules.darknes: .*Did you mean 'darkness'"),
        ({"rules": {"danger": {"hard": []}}}, "same for the whole day"),
        ({"loses": "Wen.down"}, "Hall.loses: "),
        ({"foes": {}, "hazard": {"check": "Speed", "against": "hard", "damage": 1}, "wins": "round > 1"}, "no fight"),
    ],
    ids=str,
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(ys.InputError, match=message):
        ys.fight(day("eldritch", **keys), runs=4)


def test_an_encounter_cannot_change_how_much_the_heroes_have_to_lose():
    with pytest.raises(ys.InputError, match=r"Loft\.rules: one encounter cannot change the heroes' full toughness"):
        ys.load("evening").set({"encounters.Loft.rules.pools.toughness": "3*Endurance"})


@both_games
def test_a_champion_who_loses_alone_is_no_wipe(system):
    result = ys.fight(day(system, party={"Bob": {"count": 0}}, foes={"Orc": one(system, 50, 3, True)}), runs=4)
    assert (result.defeat.value, result.wipe.value) == (1, 0) and "is beaten" in result.danger_reason


def test_a_hero_whom_an_encounter_changes_still_plays_the_ability_that_another_checks():
    changed = ys.load("abbey").set({"encounters.Rite.party": {"Sil": {"guards": "Odo"}}})
    assert [changed.not_played(group) for _, group in changed.groups() if group.name == "Sil"] == [(), ()]
