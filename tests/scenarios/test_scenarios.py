"""Scenario files, paths and rosters, as people really write them."""

import pytest
from workloads import ORC, eldritch

import yarps_sim as ys
from yarps_sim.scenarios.paths import read_values
from yarps_sim.scenarios.ruleset import Ruleset

HERO = {"Hero": {"weapon": "axe", "abilities": ["Melee D8 > Axes D4"]}}


def test_spelling_never_matters(tmp_path):
    typed = (
        'System\xa0= "ERP"\r\n[Rules]\r\nArmor.Chain = "d10"\r\n[PARTY.Hero]\r\nWeapon '
        '= "Long-Sword"\r\narmor = "CHAIN"\r\n'
    )
    typed += (
        'abilities = "melee d8>swords d4; MELEE > shield (D6)"\r\n[foes.Orc]\r\nattack '
        '= "2d6 + 1"\r\n"Hit Points" = 20.0\r\nARMOUR = "d4"\r\n'
    )
    (tmp_path / "typed.toml").write_bytes(typed.encode("utf-8-sig"))
    hero = {"weapon": "long sword", "armour": "D10", "abilities": ["Melee D8 > Swords D4", "Melee > Shield D6"]}
    assert ys.load(tmp_path / "typed.toml").schedule == ys.load(eldritch({"Hero": hero}, {"Orc": ORC})).schedule


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"attack": "D8+D4+2", "weaponry": 12, "deflect": 8, "initiative": 1}),
        ({"weapon": "long sword"}, {"attack": "D8", "weaponry": 12}),
        (
            {"weapon": "long sword", "rules": {"bonus_needs_specialization": False, "weaponry_from": "chain"}},
            {"attack": "D8+3", "weaponry": 8},
        ),
        (
            {"abilities": ["Melee D6 > Shield D6 > Buckler D4", "Melee > Shield > Kite D8"]},
            {"weaponry": 6, "deflect": 20, "points": 38},
        ),
        ({"rules": {"deflect_needs_shield": True}}, {"deflect": 0}),
        ({"abilities": ["Agility D6 > Combat Reflexes D8", "Unarmed > Pugilism D6"]}, {"evade": 24, "dodge": 10}),
        ({"hit_points": 30}, {"toughness": 30, "resilience": 30, "weaponry": 0, "death_margin": 0}),
        ({"attack": "2D6", "evade": 3}, {"attack": "2D6", "evade": 3, "toughness": 12, "death_margin": 4}),
    ],
)
def test_eldritch_sheets(changes, expected):
    hero = {**HERO["Hero"], **changes}
    sheet = ys.sheet({"system": "erp", "rules": hero.pop("rules", {}), "party": {"Hero": hero}}).combatants[0]
    assert {key: sheet[key] for key in expected} == expected


def test_yarps_points_and_notes():
    kenji = ys.sheet("yarps-party").combatants[0]
    assert (kenji["points"], kenji["attack"], kenji["guard"], kenji["notes"]) == (23, 6, 6, [])
    changes = {"party.Kenji.attributes.Honor": "Good", "party.Kenji.skills.Poetry": 64, "rules.max_refund": 0}
    assert ys.sheet("yarps-party", set=changes).combatants[0]["notes"] == [
        "over budget: 85 of 50 points",
        "Honour is above Rank",
    ]


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("ambush", "foes.Orcs.count", 2, "Did you mean 'Orc'"),
        ("ambush", "foes.Orc.cuont", 2, "foes.Orc.cuont: unknown key 'cuont'. Did you mean 'count'"),
        ("ambush", "foes.Orc.count", 2.5, "2.5 is not a whole number"),
        ("ambush", "foes.Orc.count", 499, "limit of 500"),
        ("ambush", "foes.Orc.hit_points", 1_000_001, "1,000,000"),
        ("ambush", "rules.max_rounds", 10_001, "10,000"),
        ("ambush", "foes.Orc.armour", "chian", "Did you mean 'chain'"),
        ("ambush", "rules.armour.chian", "D10", "Did you mean 'chain'"),
        ("ambush", "party.Gegdin.abilities", ["Reflex D8"], "Did you mean 'Reflexes'"),
        ("ambush", "party.Gegdin.abilities", ["Endurence D8"], "Did you mean 'Endurance'"),
        ("ambush", "party.Gegdin.abilities", ["Melee D8 > Axe D4"], "Did you mean 'Axes'"),
        ("ambush", "party.Gegdin.abilities", ["Axes D4"], "Did you mean 'Melee > Axes'"),
        ("ambush", "party.Gegdin.abilities", ["Melee D8", "Melee D6"], "both D8 and D6"),
        ("ambush", "party.Archer.spells", [{"effect": "harm"}], "needs Arcanum"),
        ("ambush", "party.Archer.start.toughness", 13, "more than their full 12"),
        ("ambush", "foes.Orc.attack", "2-12", "looks like a range"),
        ("ambush", "foes.Orc.attack", "2D6+1 x2", "several attacks"),
        ("ambush", "foes.Orc.armour", -2, "always below 0"),
        ("ambush", "foes.Orc.surprised", "party", "above the first"),
        ("ambush", "foes", {"Orc 1": ORC}, "two combatants are called 'Orc 1'"),
        ("ambush", "rules.armour.chai", "D10", "Did you mean 'chain'"),
        ("ambush", "rules.pools_against.mele", ["dodge"], "Did you mean 'melee'"),
        ("ambush", "party.Gegdin.abilities", ["Toughness D12"], "a pool, not an ability"),
        ("ambush", "party.Gegdin.abilities", ["Melee D8 > Longsword D8"], "Melee > Swords > Long sword"),
        ("ambush", "rules.danger.hard", "defeat>=1", "1% or 100%"),
        ("ambush", "retreat.foes", 0, "above 0"),
        ("ambush", "retreat.foes", 50, "not from 0 to 1"),
        ("bandits", "foes.Bandit.combat_skill", 3, "could be points or a step"),
        ("bandits", "foes.Bandits.count", 3, "Did you mean 'Bandit'"),
        ("bandits", "party.Kenji.skills.Kenjutus", "Good", "Did you mean 'Kenjutsu'"),
        ("bandits", "party.Kenji.attributes", {"Sped": 3}, "Did you mean 'Speed'"),
        ("bandits", "party.Kenji.attributes.Speed", 21, "from -20 to 20"),
        ("bandits", "rules.missile_weapons", ["bows"], "Did you mean 'bow'"),
        ("ambush", "foes.Orc.missile_attack", {"attack": "D4", "when": "rond > 1"}, "Orc.missile_attack.when: "),
        ("gegdin", "party.Gegdin.spells", [{"effect": "harm", "when": "rond > 1"}], "Gegdin.spells.1.when: "),
        ("long-day", "encounters.Frod.foes.Orc.count", 2, "Did you mean 'Ford'"),
        ("long-day", "foes.Troll.count", 2, "unknown path"),
        ("long-day", "encounters.Ford.rest.toughness", 2, "first encounter"),
    ],
)
def test_what_would_count_for_nothing_is_an_error(name, path, value, message):
    with pytest.raises(ys.InputError, match=message):
        ys.load(name).set({path: value})


def test_the_last_change_counts_however_it_is_spelled():
    scenario = ys.load(eldritch({"A": {"weapon": "axe", "abilities": {"Melee > Axes": "D4"}}}, {"Orc": ORC}))
    twice = scenario.set({"party.A.abilities.Axes": "D6"}).set({"party.A.abilities.Melee > Axes": "D8"})
    assert twice.party[0].sheet.numbers.dice["attack"].text == "D4+D8+2"
    duel = ys.load("duel").overlay({"rules": {"table": {"+1": 8}}})
    assert [own.ruleset.rules.table[1] for own in (duel, duel.set({"rules.table.1": 2}))] == [8, 2]


def test_a_change_compiles_only_the_encounters_that_it_touches():
    day = ys.load("evening")
    first, *_ = names = list(day.data["encounters"])
    for path, value, touched in (
        (f"encounters.{first}.distance", 7, [first]),
        (f"encounters.{first}.foes.*.count", 9, [first]),
        (f"encounters.{names[-1]}.rest.toughness", 77, [names[-1]]),
        ("party.Pike.toughness", 9, names),
        ("rules.max_rounds", 9, names),
    ):
        changed = day.set({path: value})
        assert changed.schedule == ys.load(changed.to_dict()).schedule != day.schedule
        assert [
            name for name, old, new in zip(names, day.schedule, changed.schedule, strict=True) if old is not new
        ] == touched


@pytest.mark.parametrize("last", [{"count": 500}, {"Count": "5D100"}, {"from": "Horde"}])
def test_too_many_are_refused_before_any_sheet_is_read(last, monkeypatch):
    monkeypatch.setattr(Ruleset, "sheet", lambda *_: pytest.fail("A sheet was read."))
    encounters = {"A": {"foes": {"Orc": ORC}}, "B": {"foes": {"Orc": last}}}
    with pytest.raises(ys.InputError, match=r"^encounters\.B: 501 combatants are past the limit of 500"):
        ys.load({"system": "erp", "bestiary": {"Horde": {"count": 500}}, "party": HERO, "encounters": encounters})


def test_a_path_reaches_into_a_list_that_a_row_gives():
    worm = ORC | {"attacks": [{}, {"name": "sting", "attack": "D4"}]}
    from_row = ys.load(eldritch(HERO, {"Worm": {}}) | {"bestiary": {"Worm": worm}})
    changes = {"foes.Worm.attacks.sting.attack": "D12", "foes.Worm.attacks.1.times": 2}
    assert (
        from_row.set(changes).schedule
        == ys.load(eldritch(HERO, {"Worm": worm})).set(changes).schedule
        != from_row.schedule
    )


@pytest.mark.parametrize("own", [{"traits": ["poison"]}, {"tags": ["fire"]}, {"times": 2}, {"uses": 1, "every": 2}])
def test_a_preferred_missile_keeps_its_traits_and_limits(own):
    dart = {"name": "dart", "attack": "D4", "attack_kind": "missile", **own}
    prefers = ys.load(eldritch(HERO, {"Imp": ORC | {"missile_attack": dart, "prefers_missile": True}}))
    assert prefers.schedule == ys.load(eldritch(HERO, {"Imp": ORC | {"attacks": [dart]}})).schedule


def test_a_stat_block_with_abilities_and_no_hit_points_is_pointed_out():
    assert "no hit_points" in str(ys.fight(eldritch(HERO, {"Orc": {"attack": "2D6", "abilities": "Speed D6"}})))


def test_paths_change_a_copy():
    scenario = ys.load("gegdin")
    changed = scenario.set(
        {"party.gegdin.abilities.axes": "D8", "party.*.target": "first", "party.Gegdin.spells.Stone Hide.amount": 5}
    )
    assert (changed.party[0].sheet.numbers.dice["attack"].text, changed.party[0].sheet.spells[0].amount) == (
        "D8+D8+2",
        5,
    )
    assert scenario.schedule == ys.load("gegdin").schedule
    assert ys.load("long-day").set({"foes.Orc.count": 1}).encounters[0].sides[1][0].sheet.count == 1
    assert (
        ys.load(eldritch(HERO, {"Dr. No": ORC})).set({"foes.Dr. No.count": 2}).schedule[0].sides[1][1].name
        == "Dr. No 2"
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2..4", [2, 3, 4]),
        ("10..21:5", [10, 15, 20]),
        ("1..−1", [1, 0, -1]),
        ("d8..D12", ["D8", "D10", "D12"]),
        ("Good..superb", ["Good", "Great", "Superb"]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("leather, {d4,d6}kh1, 3, true", ["leather", "{d4,d6}kh1", 3, True]),
    ],
)
def test_ranges(text, values):
    assert read_values(text) == values


def test_includes_merge_in_order_and_errors_name_their_file(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "house.toml").write_text('include = ["more.toml"]\nrules.armour.chain = "D12"')
    (tmp_path / "sub" / "more.toml").write_text('rules.armour = { chain = "D4", hide = "D6" }')
    (tmp_path / "main.toml").write_text('include = ["ambush", "sub\\\\house.toml"]')
    armour = ys.load(tmp_path / "main.toml").ruleset.rules.armour
    assert (armour["chain"].text, armour["hide"].text) == ("D12", "D6")
    (tmp_path / "sub" / "more.toml").write_text('rules.armour.hide = "D0"')
    with pytest.raises(ys.InputError, match=r"more\.toml: rules\.armour\.hide"):
        ys.load(tmp_path / "main.toml")
    (tmp_path / "sub" / "more.toml").write_text('include = ["../main.toml"]')
    with pytest.raises(ys.InputError, match="include each other"):
        ys.load(tmp_path / "main.toml")


@pytest.mark.parametrize("name", [row["name"] for row in ys.examples().examples if "bestiary" not in row["name"]])
def test_every_example_reads_back_from_its_own_toml(name, tmp_path):
    (tmp_path / "copy.toml").write_text(ys.load(name).to_toml(), encoding="utf-8")
    assert ys.sheet(tmp_path / "copy.toml").to_dict() == ys.sheet(name).to_dict()


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_every_bundled_monster_can_fight(system):
    scenario = ys.load({"include": [f"{system}-party"], "rosters": [f"{system}-bestiary"]})
    everyone = scenario.set({f"foes.{row.name}.count": 1 for row in scenario.bestiary.values()})
    assert len(ys.fight(everyone, runs=10).combatants) == 4 + len(scenario.bestiary)
