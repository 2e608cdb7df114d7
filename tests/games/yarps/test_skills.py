"""Weapons' skills, stations, and part-way points in an opposed check."""

import pytest
from workloads import yarps

import yarps_sim as ys

SKILLS = {"Poetry": "Superb", "Iaijutsu": "Fair", "Kenjutsu": "Great", "kyujutsu": "Poor", "Tantojutsu": "Good"}
BANDIT = {"Bandit": {"combat_skill": "Fair", "weapon": "sword"}}


def sheet(**entry):
    return ys.load(yarps({"A": entry}, BANDIT)).party[0].sheet


@pytest.mark.parametrize(("weapon", "attack"), [("sword", 5 + 1), ("bow", 1 + 1), ("small", 4)])
def test_he_fights_with_his_best_skill_for_the_weapon(weapon, attack):
    assert sheet(skills=SKILLS, weapon=weapon).attack == attack
    assert sheet(skills=SKILLS, weapon=weapon, combat_skill="Poetry").skill == 6


def test_without_the_weapon_s_skill_he_uses_his_only_one_or_must_say():
    assert sheet(skills={"Brawling": "Good"}, weapon="spear").skill == 4
    with pytest.raises(ys.InputError, match="say which skill to fight with"):
        sheet(skills=SKILLS, weapon="spear")


def test_a_second_weapon_has_its_own_skill():
    attacks = [{}, {"weapon": "spear"}, {"weapon": "small"}, {"weapon": "small", "combat_skill": "Poetry"}]
    skills = sheet(skills=SKILLS, combat_skill="Iaijutsu", weapon="sword", attacks=attacks, missile_attack="bow")
    names = [skill.name for skill in skills.attack_skills.values()]
    assert names == ["Iaijutsu", "Iaijutsu", "Tantojutsu", "Poetry", "kyujutsu"]


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ({"weapon": "spear"}, "A uses Kenjutsu, a skill for `sword`, with `spear`"),
        ({"weapon": "sword", "missile_attack": "bow"}, "with `bow`, which has Kyujutsu."),
        ({"weapon": "sword"}, ""),
        ({"weapon": "katana"}, ""),
        ({"weapon": "spear", "skills": {"Brawling": "Good"}}, ""),
    ],
)
def test_another_weapon_s_skill_is_warned_of(entry, told):
    table = yarps({"A": {"skills": {"Kenjutsu": "Good"}, "armour": "normal"} | entry}, BANDIT)
    lines = [line for line in ys.load(table | {"rules": {"weapons": {"katana": 1}}}).warnings() if " uses " in line]
    assert [told in line for line in lines] == ([True] if told else [])


@pytest.mark.parametrize(
    ("station", "rank"),
    [
        *(("eta", "Terrible"), ("Merchant", "Poor"), ("Ronin", "Mediocre"), ("Jizi-Samurai", "Fair")),
        *(("Samurai", "Good"), ("High Status Samurai", "Great"), ("Daimyo", "Superb")),
    ],
)
def test_rank_may_be_a_station(station, rank):
    his, plain = (sheet(attributes={"Rank": written}) for written in (station, rank))
    assert (his.scores, his.points) == (plain.scores, plain.points)
    assert ys.check(station, vs=rank).success.value == 0.5
    with pytest.raises(ys.InputError, match="unknown rank"):
        sheet(attributes={"Speed": station})


def test_a_roster_has_columns_for_stations_and_weapons_skills(tmp_path):
    (tmp_path / "mine.csv").write_text("name,weapon,Rank,Kenjutsu,Sojutsu\nGuard,spear,Ronin,Great,Fair\n")
    (guard,) = ys.sheet(yarps({"Guard": {}}, {}) | {"rosters": [str(tmp_path / "mine.csv")]}).combatants
    assert (guard["combat_skill"], guard["attributes"]["Rank"]) == ("Fair Sojutsu", "Mediocre (Ronin, -5)")


@pytest.mark.parametrize(
    ("ability", "vs", "options", "chance"),
    [
        ("A.Go", "B.Go", {}, 0.6),
        ("B.Go", "A.Go", {}, 0.4),
        ("A.Go", "A.Go", {}, 0.5),
        ("A.Go", "Good", {}, 0.6),
        ("A.Go", "Fair", {}, 0.7),
        ("A.Speed", "B.Speed", {}, 0.4),
        ("A.Sojutsu", "B.Sojutsu", {}, 0.5),
        ("A.Go", "B.Go", {"modifier": 1}, 0.4),
        ("B.Go", "A.Go", {"modifier": -2}, 1),
        ("A.Go", "B.Go", {"set": {"rules.part_way": "none"}}, 0.5),
        ("A.Go", "B.Go", {"set": {"rules.part_way_in_checks": False}}, 0.5),
    ],
)
def test_part_way_points_count_in_an_opposed_check(ability, vs, options, chance):
    players = {
        "A": {"skills": {"Go": 15}, "attributes": {"Speed": -5}},
        "B": {"skills": {"Go": 9}, "attributes": {"Speed": -1}},
    }
    table = yarps(players, {})
    assert ys.check(ability, vs=vs, scenario=table, **options).success.value == pytest.approx(chance)
    rolled = ys.check(ability, vs=vs, scenario=table, runs=20_000, **options)
    assert rolled.success.value == pytest.approx(chance, abs=0.015)
