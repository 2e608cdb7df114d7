"""Having a trait and writing one, in every place where a rule can be used."""

import random
from functools import cache

import pytest

import yarps_sim as ys
from yarps_sim.games.traits import library
from yarps_sim.games.traits.library import define, written_settings

RAGE = {
    "settings": {"per_wound": 1},
    "counters": {"fury": 0},
    "after_defend": "if damage > 0: me.fury += 1",
    "attack": "threat += per_wound * me.fury",
}


def spiders(spider=(), **keys):
    """Left alone, each spider kills the hero in 12 rounds, and he does no harm."""
    foes = {"Spider": {"attack": "2", "hit_points": 30, **dict(spider)}}
    return ys.load({"system": "eldritch", "party": {"Hero": {"attack": "0", "hit_points": 24}}, "foes": foes, **keys})


def traits_of(scenario):
    conduct = scenario.encounters[0].sides[1][0].sheet.conduct
    return {trait.name: written_settings(trait) for trait in conduct.every_trait}


def rounds(scenario, **options):
    return ys.fight(scenario, runs=10, **options).rounds.mean.value


@pytest.mark.parametrize(
    "written", [["poison"], "Poison; none", {"poison": True}, {"poison": {"turns": 3}}, [{"poison": {}}]]
)
@pytest.mark.parametrize(
    "path", ["foes.Spider.traits.poison.amount", "traits.poison.settings.amount", "rules.poison.amount"]
)
def test_a_setting_is_a_path_however_he_has_the_trait(written, path):
    assert traits_of(spiders({"traits": written}).set({path: "D8"})) == {"poison": {"amount": "D8", "turns": 3}}


@pytest.mark.parametrize("written", ["poison D6", "poison (D6)", ["poison D6"], {"poison": "D6"}])
def test_his_first_setting_outlasts_other_changes(written):
    changes = {"foes.Spider.traits.poison.turns": 1, "traits.poison.settings.amount": 9, "rules.poison.amount": 8}
    assert traits_of(spiders({"traits": written}).set(changes)) == {"poison": {"amount": "D6", "turns": 1}}


@pytest.mark.parametrize("place", ["foes.Spider.traits.poison", "rules.poison"])
def test_the_last_change_to_each_setting_counts(place):
    rng = random.Random(1)
    for _ in range(30):
        changed, expected = spiders(), {"amount": "D4", "turns": 3}
        for number in range(2, 7):
            key = rng.choice(["", "", "amount", "Amount", "turns"])
            changed = changed.set({f"{place}.{key}".rstrip("."): number})
            expected[key.lower() or "amount"] = number
            assert traits_of(changed) == traits_of(ys.load(changed.to_dict())) == {"poison": expected}


@pytest.mark.parametrize("path", ["rules.armour", "traits.own"])
def test_a_plain_value_is_no_first_setting_of_another_table(path):
    scenario = spiders(rules={"armour": {"hide": "D6"}}, traits={"own": {"about": "Nothing."}})
    with pytest.raises(ys.InputError, match=f"^{path}: 'D8' should be a table"):
        scenario.set({path: "D8"})


def test_false_takes_a_trait_or_a_house_rule_from_him():
    scenario = spiders({"traits": ["poison"]}, rules={"riposte": True})
    assert list(traits_of(scenario)) == ["riposte", "poison"]
    assert traits_of(scenario.set({"foes.Spider.traits.poison": False, "foes.Spider.traits.riposte": False})) == {}


def test_one_attack_carries_a_trait_and_the_others_do_not():
    claw, bite = {"name": "claw"}, {"name": "bite", "uses": 1, "traits": ["poison"]}
    changes = {"foes.Spider.attacks.bite.traits.poison.amount": 4, "foes.Spider.attacks.bite.traits.poison.turns": 1}
    assert rounds(spiders({"attacks": [claw, bite]}), set=changes) == 9


def test_a_trait_or_a_python_rule_takes_the_place_of_a_ready_made_one():
    stronger = {"attack": "if not me.in_party: threat += 2"}
    for name in ("riposte", "wounds"):
        assert rounds(spiders(traits={name: stronger}, rules={name: True})) == 6

    @ys.house_rule("eldritch", "threat")
    def riposte(threat, attacker, *, bonus=1):
        return threat + bonus * ~attacker.in_party

    assert rounds(spiders(rules={"riposte": 4})) == 4


def test_a_trait_named_like_an_ordinary_rule_leaves_that_rule_alone():
    scenario = spiders({"traits": ["armour"]}, traits={"armour": {"attack": "threat += 2"}})
    assert rounds(scenario, set={"rules.armour.hide": "1", "party.Hero.armour": "hide"}) == 8


def test_a_rosters_cell(tmp_path):
    roster = tmp_path / "monsters.csv"
    roster.write_text('name,attack,hit_points,traits\nSpider,2,30,"regeneration D4; cleave, immunity (fire, cold)"\n')
    expected = {"regeneration": {"amount": "D4"}, "cleave": {}, "immunity": {"to": "fire, cold"}}
    assert traits_of(spiders(rosters=[str(roster)])) == expected
    changed = spiders(rosters=[str(roster)]).set({"foes.Spider.traits.regeneration.amount": 2})
    assert traits_of(changed) == expected | {"regeneration": {"amount": 2}}


@pytest.mark.parametrize(
    ("name", "value", "settings"),
    [
        *(("armour_wear", value, {"amount": 2}) for value in (2, 2.0, "2", "+2", "2,0", "2e0")),
        ("armour_wear", True, {"amount": 1}),
        ("armour_wear", False, None),
        ("armour_wear", None, None),
        ("refresh_per_round", True, {"amount": 2}),
        ("refresh_per_round", 0, {"amount": 0}),
        ("outnumbering", {}, {"per_extra": 1, "max": 2}),
        ("outnumbering", {"Per extra": "-3", "max": 9.0}, {"per_extra": -3, "max": 9}),
        ("riposte", "yes", {}),
        ("riposte", 0, None),
    ],
)
def test_the_values_that_a_house_rule_accepts(name, value, settings):
    assert traits_of(spiders(rules={name: value})).get(name) == settings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"foes.Spider.traits": ["poisn"]}, "foes.Spider.traits: .*Did you mean 'poison'"),
        ({"foes.Spider.traits": [5]}, "should be a trait's name"),
        ({"foes.Spider.traits": ["immunity"]}, "traits.immunity: its setting `to` is required"),
        ({"foes.Spider.traits.poison.amont": 1}, "traits.poison.amont: .*Did you mean 'amount'"),
        ({"foes.Spider.attacks": [{"traits": ["cleave"]}]}, "attacks.1.traits: an attack cannot carry cleave"),
        ({"foes.Spider.traits": "cleave; " * 101}, "limited to 100 traits"),
        ({"foes.Spider.traits": "," * 10_001}, "limited to 10,000 characters"),
        (
            {"traits.own": {"attack": "threat += 1", "flies": True}, "foes.Spider.attacks": [{"traits": ["own"]}]},
            "cannot carry own, whose key `flies`",
        ),
        ({"rules.poisn": True}, "Did you mean 'poison'"),
        ({"rules.riposte": 5}, "riposte has no settings"),
        ({"rules.sleep.chance": "50%"}, "rules.sleep.chance: '50%' is not a whole number"),
        ({"traits.riposte": True}, r"under \[rules\]"),
        ({"traits.poison.amount": 1}, "as in traits.poison.settings.amount"),
        ({"traits.poison.settings.amount": "lots"}, "traits.poison.settings.amount: cannot read the dice"),
        ({"traits.poisn.settings.amount": 1}, "Did you mean 'poison'"),
        ({"traits.poisoned.turn": "hurt(me, 1)", "rules.poison": True}, "after_attack: unknown setting 'amount'"),
        ({"traits": {f"t{n}": {"turn": "pass\n" * 400} for n in range(51)}}, "100,000 characters in all"),
        ({"traits.own.atack": "threat += 1"}, "traits.own.atack: .*Did you mean 'attack'"),
        ({"traits.own.attack": "threat += 1\nthreat += me.toughnes"}, "attack: line 2: .*Did you mean 'toughness'"),
        ({"traits.own": {"settings": {"threat": 1}, "attack": "threat += 1"}}, "settings.threat: .*another name"),
        ({"traits.own": {"counters": {"dodge": 0}, "turn": "me.dodge += 1"}}, "counters.dodge: .*another name"),
    ],
)
def test_a_mistake_is_found_on_loading_and_pointed_at(changes, message):
    with pytest.raises(ys.InputError, match=message):
        spiders().set(changes)


def test_compare_sweep_and_tune():
    scenario = spiders({"traits": {"poison": 0}}, rules={"max_rounds": 6}).set({"party.Hero.phase": "D8"})
    path = "foes.Spider.traits.poison.amount"
    variants = ys.compare(scenario, [{path: 3}, {"traits.stun.settings.at": 1}], runs=20).variants
    assert [variant.difference["foes"].value for variant in variants] == [1, 0]
    rows = ys.sweep(scenario, {path: "1..4"}, runs=20).rows()
    assert [row["value"] for row in rows if row["measure"] == "foes"] == [0, 0, 1, 1]
    assert ys.tune(scenario, {path: "0..6"}, "foes<=5%").value == 2


def test_weights_see_a_trait_that_reads_an_ability():
    sturdy = {
        "traits": {"sturdy": {"damaged": "if me.Willpower > 4: damage = 0"}},
        "party": {"Gegdin": {"traits": "sturdy"}},
    }
    rows = ys.weights(ys.load("gegdin").overlay(sturdy), "Gegdin", runs=300).rows()
    assert "Willpower" in rows[0]["purchase"]


def test_counters_and_conditions_start_afresh_in_each_encounter():
    hero = {"Hero": {"attack": "1", "toughness": 500, "phase": "D12", "traits": ["rage"]}}
    spider = {"foes": {"Spider": {"attack": "50", "hit_points": 6, "traits": {"stun": {"at": 1, "turns": 0}}}}}
    series = {"system": "eldritch", "traits": {"rage": RAGE}, "party": hero, "encounters": {"A": spider, "B": spider}}
    assert [own.rounds.mean.value for own in ys.fight(series, runs=10).encounters] == [3, 3]


@pytest.mark.parametrize("count", [16, 17, 60])
def test_a_crowd_plays_as_a_few_do(count):
    changes = {"party.Hero": {"attack": "30", "hit_points": 10**6, "traits": ["cleave"]}, "foes.Spider.count": count}
    assert rounds(spiders({"traits": ["regeneration"]}), set=changes) == -(-count // 2)


def test_two_workers_give_the_same_counts():
    scenario = ys.load("gegdin").overlay({"traits": {"rage": RAGE}, "rules": {"poison": "D6", "rage": True}})
    alone, shared = (ys.fight(scenario, runs=70_000, workers=workers).tally for workers in (1, 2))
    assert alone == shared and alone["fired", "rage"] > 0


def test_only_the_ready_made_traits_in_use_are_parsed(monkeypatch):
    parsed = []
    monkeypatch.setattr(library, "define", lambda name, table: parsed.append(name) or define(name, table))
    monkeypatch.setattr(library, "ready_made", cache(library.ReadyMade))
    ys.fight(spiders({"traits": ["poison"]}, rules={"max_rounds": 77}), runs=10)
    assert parsed == ["poison", "poisoned"]
