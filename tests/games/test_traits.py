"""Each ready-made trait does what it says. The dice are flat wherever they can be, so arithmetic gives the answers."""

import math

import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import simulate
from yarps_sim.games.api.game import game_called

RUNS = 4000
ONCE = {"attacks": [{"uses": 1}]}
NEVER_OVER = {"unresolved": 1}


def case(trait, expected, *, a=None, b=None, ward=None, rules=None):
    """A acts before B, and hurts him a little each round. B does no harm. Both are changed by what is given."""
    return pytest.param(trait, expected, a or {}, b or {}, ward, rules or {}, id=trait)


def has(name, settings=True, **keys):
    return {"traits": {name: settings}, **keys}


def wins(rounds):
    return {"party": 1, "rounds": rounds}


def loses(rounds):
    return {"foes": 1, "rounds": rounds}


def eldritch(a, b, ward, rules):
    """Left alone, A wins in 10 rounds."""
    party = {"A": {"attack": "3", "toughness": 50, "phase": "D8", **NO_POOLS} | a}
    if ward is not None:
        party["Ward"] = {"attack": "0", "toughness": 10, **NO_POOLS} | ward
    foes = {"B": {"attack": "0", "toughness": 30, **NO_POOLS} | b}
    return {"system": "eldritch", "party": party, "foes": foes, "rules": {"max_rounds": 40} | rules}


def yarps(a, b, ward, rules):
    """A margin above 0 always hits, and one of 9 kills. Left alone, A wins in 12 rounds."""
    plain = {"weapon": "stick", "armour": "shirt", "hits_to_down": 12}
    party = {"A": plain | {"attack_modifier": 1, "attributes": {"Speed": 2}} | a}
    if ward is not None:
        party["Ward"] = plain | ward
    flat = {"resolution": {"roll": "0", "against": "0", "critical": 9}, "weapons": {"stick": 0}, "armour": {"shirt": 0}}
    return {"system": "yarps", "party": party, "foes": {"B": plain | b}, "rules": {"max_rounds": 40} | flat | rules}


NO_POOLS = dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
KILLER, ONE_ROUND = {"attack": "99"}, {"max_rounds": 1}
HURT_WARD, AT_WARD = {"start": {"toughness": 4}}, {"attack": "4", "target": "Ward"}
CASTER = {"attack": "0", "abilities": ["Arcanum D12 > Mystic D4"]}
SUMMONED = {"conjured": True, "count": 2}
THREE_ROUNDS, RUNS_OFF = {"max_rounds": 3}, {"flees": "round >= 1"}
DYING, AT_A = {"toughness": 1, "death_margin": 9}, {"attacks": [{"attack": "1", "uses": 1}], "target": "A"}
TOUGH = {"toughness": 99}
SWORD = {"attack": None, "weapon": "long sword", "abilities": ["Melee D8 > Swords D6 > Long sword D4"]}
ELDRITCH = [
    case("advantage", {"party": 3 / 4}, a=has("advantage", attack="D2"), b={"toughness": 2}, rules=ONE_ROUND),
    case(
        "advantage",
        {"party": 7 / 16},
        a=has("advantage", attack="D4"),
        b={"toughness": 6},
        rules=ONE_ROUND | {"critical_on_maximum": True, "darkness": 1},
    ),
    case(
        "reroll_tokens",
        {"party": 1 / 4 * 3 / 2 + 1 / 8},
        a={"attack": "D2-1", "count": 2},
        b={"toughness": 2},
        rules=ONE_ROUND | {"reroll_tokens": 1},
    ),
    case(
        "reroll_tokens", {"foes": 1 / 2}, a={"toughness": 2}, b={"attack": "D2"}, rules=ONE_ROUND | {"reroll_tokens": 1}
    ),
    case(
        "death_saves",
        {"any_death": 0.45**3},
        a=has("death_saves", {"rises": 99}, **DYING),
        b=AT_A,
        ward={},
        rules={"max_rounds": 4},
    ),
    case("death_saves", {"any_death": 0}, a=has("death_saves", 99, **DYING), b=AT_A, ward={}, rules=THREE_ROUNDS),
    case("death_saves", wins(3), a=has("death_saves", {"rises": 1}, **DYING), b=AT_A | {"toughness": 6}, ward={}),
    case("opportunity_attack", {"any_down": 1}, a=RUNS_OFF | {"toughness": 5}, b=has("opportunity_attack", attack="3")),
    case("legendary", wins(5), a=has("legendary", 1), b={"count": 3, "toughness": 9}),
    case("legendary", wins(4), a=has("legendary"), b={"count": 3, "toughness": 9}),
    case("side_initiative", {"party": 21 / 36}, a=KILLER, b=KILLER | {"count": 1}, rules={"side_initiative": True}),
    case(
        "side_initiative",
        {"any_down": 15 / 36},
        a=KILLER | {"count": 2},
        b=KILLER | {"count": 2},
        rules={"side_initiative": True},
    ),
    case("charge", wins(7), a=has("charge", 9)),
    case("charge", wins(10), a=has("charge", 9, attack_kind="missile")),
    case(
        "sacrifice",
        {"any_down": 0},
        a=has("sacrifice", 100, **SWORD, toughness=5),
        b=TOUGH | {"attack": "8"},
        rules=ONE_ROUND,
    ),
    case(
        "sacrifice",
        {"any_down": 1},
        a=has("sacrifice", 100, **SWORD, toughness=5),
        b=TOUGH | {"attack": "9"},
        rules=ONE_ROUND,
    ),
    case(
        "revitalize",
        wins(12),
        a=has("revitalize", {"at": 100, "lost": 1}, attack="D1+2", dodge=9, start={"dodge": 7}),
        b={"attack_kind": "missile"},
    ),
    case(
        "revitalize", wins(11), a=has("revitalize", {"at": 100, "lost": 1}, attack="D1+2", dodge=9, start={"dodge": 7})
    ),
    case(
        "sacrifice",
        {"any_down": 1},
        a=has("sacrifice", **SWORD, toughness=5),
        b=TOUGH | {"attack": "5"},
        rules=ONE_ROUND,
    ),
    case("revitalize", wins(10), a=has("revitalize", attack="D1+2", dodge=9, start={"dodge": 1})),
    case("split_attack", wins(1), a=has("split_attack", **SWORD), b={"count": 3, "toughness": 4}),
    case("split_attack", wins(2), a=has("split_attack", **SWORD), b={"count": 2, "toughness": 4}),
    case("split_attack", wins(4), a=has("split_attack", **SWORD), b={"count": 6, "toughness": 4}),
    case("split_attack", wins(3), a=has("split_attack", 4, **SWORD), b={"count": 3, "toughness": 4}),
    case("darkness", wins(30), rules={"darkness": True}),
    case("darkness", wins(10), a=has("darkness", False), rules={"darkness": True}),
    case("cover", wins(15), a={"attack_kind": "missile"}, b=has("cover", 1)),
    case("cover", wins(10), a={"attack_kind": "area"}, b=has("cover")),
    case("cover", wins(10), b=has("cover")),
    case("summoner", wins(5), a=has("summoner", "Ward"), ward=SUMMONED | {"attack": "3"}),
    case("summoner", wins(12), a=has("summoner", "Ward"), ward=SUMMONED),
    case("riposte", wins(5), a=has("riposte"), b={"attacks": 3}),
    case("riposte", wins(10), a=has("riposte"), b={"attack_kind": "missile"}),
    case("riposte", wins(10), a=has("riposte"), b={"attack": "1"}),
    case("cleave", wins(3), a=has("cleave"), b={"count": 6, "toughness": 3}),
    case("cleave", wins(6), a=has("cleave", attack_kind="missile"), b={"count": 6, "toughness": 3}),
    case("bleeding", wins(3), a=has("bleeding", 2, **ONCE), b={"toughness": 9}),
    case("bleeding", NEVER_OVER, a=has("bleeding", 2, **ONCE), b={"toughness": 10}),
    case("bleeding", wins(10), a=has("bleeding", {"at": 4})),
    case("stun", wins(6), a=has("stun", attack="5"), b=KILLER),
    case("stun", loses(1), a=has("stun", attack="4"), b=KILLER),
    case("stun", loses(3), a=has("stun", {"at": 1, "turns": 2}, **ONCE), b=KILLER),
    case("stances", wins(6), a=has("stances", toughness=10), b={"attack": "1", "toughness": 14}),
    case("shields_break", wins(2), a={"attack": "8"}, b=has("shields_break", toughness=6, deflect=20)),
    case("shields_break", wins(4), a={"attack": "8"}, b=has("shields_break", 9, toughness=6, deflect=20)),
    case("hero_point", loses(3), a={"toughness": 5}, b={"attack": "3"}, rules={"hero_point": True}),
    case("hero_point", wins(10), rules={"hero_point": True}),
    case("hero_point", wins(12), b=has("hero_point", {"points": 2, "for_foes": True})),
    case("morale", {"party": 1, "rounds": 2 - 10 / 36}, b=has("morale", count=2, toughness=3)),
    case("morale", loses(2), a={"count": 2, "attack": "0"}, b=KILLER, rules={"morale": 1}),
    case("morale", loses(1), a={"count": 2}, b=KILLER, rules={"morale": {"nerve": 1, "for_party": True}}),
    case("rolled_initiative", {"party": 0.85}, a=KILLER, b=KILLER, rules={"rolled_initiative": True}),
    case("ganging_up", wins(3), a={"count": 4, "attack": "1"}, b=has("ganging_up", toughness=27)),
    case("ganging_up", wins(4), a={"count": 4, "attack": "1"}, b=has("ganging_up", toughness=28)),
    case("bodyguard", {"any_down": 0}, a=has("bodyguard"), b=AT_WARD, ward=HURT_WARD),
    case("bodyguard", {"any_down": 1}, a=has("bodyguard"), b=AT_WARD | {"attacks": 2}, ward=HURT_WARD),
    case("bodyguard", {"any_down": 1}, a=has("bodyguard"), b=AT_WARD | KILLER, ward={}, rules=ONE_ROUND),
    case("second_wind", loses(13), a=has("second_wind", 3, toughness=10, attack="0"), b={"attack": "1"}),
    case(
        "critical_on_maximum",
        {"party": 1 / 4},
        a=has("critical_on_maximum", 3, attack="2D2"),
        b={"toughness": 9},
        rules=ONE_ROUND,
    ),
    case(
        "simultaneous_damage", {"unresolved": 1, "rounds": 1}, a=KILLER, b=KILLER, rules={"simultaneous_damage": True}
    ),
    case("simultaneous_damage", wins(10), rules={"simultaneous_damage": True}),
    case("called_shot", wins(10), a=has("called_shot", attack="5"), b={"armour": "5"}),
    case("called_shot", wins(12), a=has("called_shot", attack="5"), b={"armour": "5", "dodge": 10}),
    case("called_shot", wins(10), a=has("called_shot")),
    case(
        "healing_potion",
        wins(13),
        a=has("healing_potion", 4, toughness=10, attack="1"),
        b={"attack": "1", "toughness": 12},
    ),
    case("outnumbering", wins(4), a={"count": 4, "attack": "1"}, b={"toughness": 37}, rules={"outnumbering": True}),
    case("armour_wear", wins(5), b={"armour": "3", "toughness": 9}, rules={"armour_wear": True}),
    case("refresh_per_round", wins(5), b={"dodge": 4, "toughness": 3}, rules={"refresh_per_round": True}),
    case("regeneration", wins(15), b=has("regeneration", 1)),
    case("poison", wins(3), a=has("poison", 2, **ONCE), b={"toughness": 9}),
    case("poison", {"party": 1 / 4}, a=has("poison", {"amount": "D2", "turns": 2}, **ONCE), b={"toughness": 7}),
    case("poison", NEVER_OVER, a=has("poison"), b={"armour": "3"}),
    case("guards", {"any_down": 0}, a={"guards": "Ward"}, b=AT_WARD, ward={}),
    case("guards", {"any_down": 1}, a={"guards": "Ward"}, b=AT_WARD | {"attack_kind": "area"}, ward={}),
    case("flight", wins(11), b=has("flight")),
    case("flight", NEVER_OVER, b=has("flight", attack_kind="missile")),
    case("immunity", wins(10), a={"attacks": [{"tags": "fire"}, {"tags": "cold"}]}, b=has("immunity", "fire")),
    case("immunity", wins(10), a=has("poison"), b=has("immunity", ["fire", "poison"])),
    case("breath", wins(4), a=has("breath", 6), b={"count": 3, "toughness": 12, "armour": "0"}),
    case("breath", wins(4), a=has("breath", 6, attack="0"), b={"count": 4, "toughness": 6}),
    case("aura", wins(15), a=has("aura", 2, attack="0"), b={"count": 2, "armour": "9", "dodge": 9}),
    case(
        "magic_resistance",
        {"party": 0.75},
        a=CASTER | {"spells": "harm"},
        b=has("magic_resistance", 25, toughness=1),
        rules=ONE_ROUND,
    ),
    case(
        "magic_resistance",
        {"any_down": 0.25},
        a=CASTER | {"spells": "influence"},
        b=has("magic_resistance", 25, resilience=0, **KILLER),
        ward={},
        rules=ONE_ROUND | {"casting": "first"},
    ),
    case("magic_resistance", wins(10), b=has("magic_resistance", 100)),
    case("damage_resistance", wins(30), b=has("damage_resistance")),
    case("paralysis", {"foes": 1, "rounds": 1 + 2 * 0.33}, a=has("paralysis", **ONCE), b=KILLER),
    case("sleep", loses(4), a=has("sleep", 100, **ONCE), b=KILLER),
    case("sleep", loses(1), a={"attacks": [{"traits": {"sleep": 100}}, {}]}, b=KILLER),
    case("charm", {"foes": 1, "rounds": 2.5}, a=has("charm", attack="0"), b=KILLER),
    case("charm", loses(2), a=has("charm", 100), b=KILLER),
    case("fear", loses(3), a=has("fear", toughness=2), b={"attack": "2"}),
    case("drain", loses(8), a=has("drain", attack="4", toughness=10), b={"attack": "3", "toughness": 99}),
    case("pack_tactics", wins(3), a=has("pack_tactics", count=2)),
    case("pack_tactics", wins(10), a=has("pack_tactics")),
    case("follow_up", wins(6), a=has("follow_up", 2)),
    case("follow_up", NEVER_OVER, a=has("follow_up", 9), b={"armour": "3"}),
]

HITS, SLAYS, MISSES = ({"attack_modifier": margin} for margin in (1, 9, 0))
FRAIL, SHOOTS = {"hits_to_down": 1}, {"attacks": [{"attack_kind": "missile"}]}
COIN = ONE_ROUND | {"resolution": {"roll": "D2", "against": "2"}}
YARPS = [
    case("advantage", {"party": 3 / 4}, a=has("advantage"), b=FRAIL, rules=COIN),
    case(
        "advantage",
        {"party": 1 / 2},
        a=has("advantage"),
        b=FRAIL,
        rules=ONE_ROUND | {"resolution": {"roll": "1", "against": "D2"}},
    ),
    case("reroll_tokens", {"party": 1 / 2}, a={"count": 2}, b={"hits_to_down": 2}, rules=COIN | {"reroll_tokens": 1}),
    case("opportunity_attack", {"any_down": 1}, a=RUNS_OFF | {"hits_to_down": 2}, b=has("opportunity_attack", **HITS)),
    case("legendary", wins(6), a=has("legendary")),
    case("side_initiative", {"party": 21 / 36}, a=SLAYS, b=SLAYS, rules={"side_initiative": True}),
    case("charge", wins(1), a=has("charge", **MISSES), b=FRAIL),
    case("charge", NEVER_OVER, a=has("charge", **MISSES), b={"hits_to_down": 2}),
    case("darkness", NEVER_OVER, rules={"darkness": True}),
    case("cover", NEVER_OVER, a=SHOOTS, b=has("cover")),
    case("cover", wins(12), b=has("cover")),
    case("summoner", wins(14), a=has("summoner", "Ward"), ward=SUMMONED),
    case("riposte", wins(6), a=has("riposte"), b={"attacks": 3}),
    case("riposte", wins(12), a=has("riposte"), b=SHOOTS),
    case("riposte", wins(12), a=has("riposte"), b=HITS),
    case("cleave", wins(3), a=has("cleave"), b=FRAIL | {"count": 6}),
    case("bleeding", wins(6), a=has("bleeding")),
    case("bleeding", NEVER_OVER, a=has("bleeding", **ONCE), b={"hits_to_down": 3}),
    case("stun", wins(12), a=has("stun"), b=SLAYS),
    case("stun", loses(1), a=has("stun", 2), b=SLAYS),
    case("stances", wins(2), a=has("stances", hits_to_down=4, **MISSES), b={"hits_to_down": 2}),
    case("stances", NEVER_OVER, a=has("stances", hits_to_down=4), b={"hits_to_down": 3}),
    case("shields_break", wins(13), b=has("shields_break")),
    case(
        "shields_break",
        wins(13),
        a={"attacks": [{"uses": 1}, {"attack_modifier": -1}]},
        b=has("shields_break", hits_to_down=13),
    ),
    case("hero_point", loses(2), b=SLAYS, rules={"hero_point": True}),
    case("hero_point", wins(12), rules={"hero_point": True}),
    case("hero_point", wins(13), b=has("hero_point", {"for_foes": True})),
    case("morale", {"party": 1, "rounds": 2 - 10 / 36}, b=has("morale", count=2, **FRAIL)),
    case("morale", loses(1), a={"count": 2}, b=SLAYS, rules={"morale": {"nerve": 1, "for_party": True}}),
    case("rolled_initiative", {"party": 30 / 36}, a=SLAYS, b=SLAYS, rules={"rolled_initiative": True}),
    case("ganging_up", wins(4), a=MISSES | {"count": 4}, b=has("ganging_up")),
    case(
        "bodyguard",
        {"any_down": 0},
        a=has("bodyguard", hits_to_down=50),
        b=HITS | {"target": "Ward"},
        ward={"hits_to_down": 2},
    ),
    case("second_wind", loses(13), a=has("second_wind", **MISSES), b=HITS),
    case(
        "critical_on_maximum",
        {"party": 1 / 4},
        a=has("critical_on_maximum"),
        b={"hits_to_down": 2},
        rules=ONE_ROUND | {"resolution": {"roll": "D4", "against": "1"}},
    ),
    case("simultaneous_damage", {"unresolved": 1, "rounds": 12}, b=HITS, rules={"simultaneous_damage": True}),
    case("called_shot", wins(6), a=has("called_shot", attack_modifier=2)),
    case("called_shot", wins(1), a=has("called_shot"), b=FRAIL),
    case("healing_potion", wins(13), a=has("healing_potion"), b=HITS),
    case("outnumbering", wins(3), a={"count": 4, "attack_modifier": -1}, rules={"outnumbering": True}),
    case("outnumbering", NEVER_OVER, a={"count": 4, "attack_modifier": -2}, rules={"outnumbering": True}),
    case("regeneration", wins(11), a={"attacks": 2}, b=has("regeneration")),
    case("poison", wins(2), a=has("poison", **ONCE), b={"hits_to_down": 3}),
    case("poison", NEVER_OVER, a=has("poison", **ONCE), b={"hits_to_down": 4}),
    case("poison", {"party": 1 / 4}, a=has("poison", {"amount": "D2", "turns": 2}, **ONCE), b={"hits_to_down": 5}),
    case("guards", {"any_down": 0}, a={"guards": "Ward"}, b=HITS | {"target": "Ward"}, ward=FRAIL),
    case("flight", wins(13), b=has("flight")),
    case("immunity", wins(12), a={"attacks": [{"tags": "fire"}, {}]}, b=has("immunity", "fire")),
    case("immunity", wins(12), a=has("poison"), b=has("immunity", "poison")),
    case("breath", wins(1), a=has("breath"), b=FRAIL | {"count": 3}),
    case("breath", wins(4), a=has("breath"), b=FRAIL | {"count": 8}),
    case("aura", wins(1), a=has("aura", attack_modifier=3), b=FRAIL | {"count": 5}),
    case("aura", wins(5), a=has("aura", attack_modifier=2), b=FRAIL | {"count": 5}),
    case(
        "magic_resistance",
        {"party": 0.75},
        a={"attacks": [{"tags": "spell"}]},
        b=has("magic_resistance", 25, **FRAIL),
        rules=ONE_ROUND,
    ),
    case("magic_resistance", wins(12), b=has("magic_resistance", 100)),
    case("damage_resistance", {"party": 0.75}, b=has("damage_resistance", 25, **FRAIL), rules=ONE_ROUND),
    case("damage_resistance", wins(1), a=SLAYS, b=has("damage_resistance", 100)),
    case("paralysis", {"foes": 1, "rounds": 1 + 2 * 0.33}, a=has("paralysis", **ONCE), b=SLAYS),
    case("sleep", loses(4), a=has("sleep", 100, **ONCE), b=SLAYS),
    case("sleep", loses(1), a={"attacks": [{"traits": {"sleep": 100}}, {}]}, b=SLAYS),
    case("charm", {"foes": 1, "rounds": 2.5}, a=has("charm", **MISSES), b=SLAYS),
    case("fear", loses(3), a=has("fear", **FRAIL), b=HITS),
    case("drain", wins(12), a=has("drain", hits_to_down=2), b=HITS),
    case("pack_tactics", wins(6), a=has("pack_tactics", count=2, **MISSES)),
    case("pack_tactics", NEVER_OVER, a=has("pack_tactics", **MISSES)),
    case("follow_up", wins(6), a=has("follow_up")),
]


def assert_answer(scenario, expected):
    result = ys.fight(scenario, runs=RUNS)
    for name, value in expected.items():
        is_flat = isinstance(value, int)
        found = result.rounds.mean if name == "rounds" else result.measure(name)
        largest_spread = 1.5 if name == "rounds" else 0.5
        assert found.value == pytest.approx(value, abs=0 if is_flat else 4 * largest_spread / math.sqrt(RUNS)), name


@pytest.mark.parametrize(("trait", "expected", "a", "b", "ward", "rules"), ELDRITCH)
def test_in_eldritch(trait, expected, a, b, ward, rules):
    assert_answer(eldritch(a, b, ward, rules), expected)


@pytest.mark.parametrize(("trait", "expected", "a", "b", "ward", "rules"), YARPS)
def test_in_yarps(trait, expected, a, b, ward, rules):
    assert_answer(yarps(a, b, ward, rules), expected)


@pytest.mark.parametrize(("system", "cases"), [("eldritch", ELDRITCH), ("yarps", YARPS)])
def test_every_ready_made_trait_has_a_case(system, cases):
    """A condition is tried through the trait that applies it."""
    tried = {own.id for own in cases}
    applied = {name for trait in tried for name in game_called(system).traits[trait].conditions_applied}
    assert tried | applied == set(game_called(system).traits)


def everyday_fight(system):
    """Of the game's usual sizes. In YARPS all can take three hits, since one hit would leave most traits no room."""
    if system == "yarps":
        kit = {"combat_skill": "Good", "weapon": "sword", "armour": "light", "hits_to_down": 3}
        caster = kit | {"attacks": [{"tags": "spell, fire"}]}
        foes = {"Bandit": kit | {"combat_skill": "Fair", "count": 3}}
    else:
        abilities = ["Melee D8 > Swords D6", "Melee D8 > Shield D4", "Endurance D6"]
        kit = {"abilities": abilities, "weapon": "long sword", "armour": "leather"}
        caster = {
            "abilities": ["Arcanum D8 > Mystic D6"],
            "attack": "D4",
            "spells": [{"effect": "harm", "tags": "fire"}],
        }
        foes = {"Bandit": kit | {"count": 3}}
    return {"system": system, "party": {"Ann": kit, "Bo": caster}, "foes": foes}


@pytest.mark.parametrize(
    ("system", "name"), [(system, name) for system in ("eldritch", "yarps") for name in game_called(system).traits]
)
def test_every_ready_made_trait_fires_with_its_defaults(system, name):
    """A condition is tried through a trait that applies it. One with no script shows in who attacks how often."""
    traits = game_called(system).traits
    given = next((trait.name for trait in traits.values() if name in trait.conditions_applied), name)
    required = {"guards": {"party.Ann.guards": "Bo"}, "immunity": {"rules.immunity": "fire"}}
    required["cover"] = {"rules.cover": True, "party.Ann.attacks": [{"attack_kind": "missile"}]}
    required["opportunity_attack"] = {"rules.opportunity_attack": True, "rules.morale": True}
    if system == "yarps":  # against light armour they never miss
        required["reroll_tokens"] = {"rules.reroll_tokens": True, "foes.Bandit.armour": "heavy"}
    required["summoner"] = {"party.Ann.traits.summoner": "Bo", "party.Bo.conjured": True}
    plain = ys.load(everyday_fight(system))
    changed = plain.set(required.get(given, {f"rules.{given}": True}))
    with_it, without = (simulate(scenario.schedule, 1, range(300))[0] for scenario in (changed, plain))
    if traits[name].scripts:
        assert with_it["fired", name] > 0
    else:
        assert with_it["attacks", 0, 0] != without["attacks", 0, 0]


def test_no_default_of_yarps_heals_or_hurts_more_than_a_tough_foe_can_take():
    amounts = [dict(trait.settings).get("amount", 0) for trait in game_called("yarps").traits.values()]
    assert set(amounts) == {0, 1, 2}


@pytest.mark.parametrize(("build", "check", "against"), [(eldritch, "Agility", "99"), (yarps, "Speed", "Impossible")])
def test_simultaneous_damage_does_not_save_him_from_a_hazard(build, check, against):
    scenario = build({}, {}, None, {"simultaneous_damage": True})
    del scenario["foes"]
    scenario["encounters"] = {"Pit": {"hazard": {"check": check, "against": against, "damage": 99}}}
    assert_answer(scenario, {"any_down": 1})
