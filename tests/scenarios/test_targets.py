"""Whom a combatant attacks, and what an answer says of it."""

import pytest
from workloads import HEROES, ORC, eldritch, fighter, yarps

import yarps_sim as ys
from yarps_sim.engine.simulate.listeners import Log
from yarps_sim.engine.simulate.play import play
from yarps_sim.games.eldritch.combat.menace import menace
from yarps_sim.questions.fight.first_screen import _risk_line
from yarps_sim.questions.weights.question import _offers
from yarps_sim.stats.phrases import plural

KILLER = {"attack": "100", "hit_points": 100, "phase": "D12"}
POST = {"attack": "0", "hit_points": 5}


def kill_orders(table):
    return {one["name"]: one["kill_order"] for one in ys.sheet(table).to_dict()["combatants"]}


def attacked(table, attacker="Hero", rounds=100):
    """The targets of his attacks, in order."""
    schedule = ys.load(table).set({"rules.max_rounds": rounds}).schedule
    (log,) = play(schedule, 1, range(1), listen=lambda: [Log(schedule)]).listeners
    return [event.target.name for event in log.events[0] if event.kind == "attack" and event.actor.name == attacker]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (ORC, 6 / (20 / 7.5 + 0.5)),
        ({"attack": "D6", "hit_points": 10, "attacks": 2, "active": 5, "armour": "12"}, 3 / (10 + 0.5 + 0.5)),
        ({"attack": "1", "hit_points": 10}, 0),
        ({"attack": "8", "hit_points": 10, "attack_kind": "area"}, 18 / 1.5),
        ({"hit_points": 10, "attacks": [{"attack": "8", "attack_kind": "area", "targets": 2}]}, 12 / 1.5),
        ({"hit_points": 10, "attacks": [{"attack": "5"}, {"attack": "50", "uses": 1}]}, 3 / 1.5),
        ({"attack": "D4", "hit_points": 10, "abilities": ["Arcanum D12 > Mystic D12"], "spells": "curse"}, 11 / 1.5),
    ],
)
def test_menace_in_eldritch(entry, expected):
    assert menace(ys.load(eldritch({"A": entry}, {})).party[0].sheet) == pytest.approx(expected)


def test_in_yarps_each_attacker_has_an_order_of_his_own():
    party = {"Master": fighter("Superb", "spear", "normal"), "Pupil": fighter("Fair", "sword", "normal")}
    foes = {"Knight": fighter("Superb", "sword", "heavy"), "Bandit": fighter("Fair", "sword", "light")}
    orders = kill_orders(yarps(party, foes))
    # The knight makes 0.85 hits a turn, and the bandit 0.35. The master hits him half the time, and the pupil never.
    assert (orders["Master"], orders["Pupil"], orders["Knight"]) == (["Knight", "Bandit"], ["Bandit", "Knight"], [])


def test_equal_menace_follows_the_tie_break():
    foes = {"Tough": POST | {"hit_points": 9}, "Frail": POST}
    assert kill_orders(eldritch({"Hero": KILLER}, foes))["Hero"] == ["Frail", "Tough"]
    assert kill_orders(eldritch({"Hero": KILLER}, foes) | {"rules": {"tie_break": "listed"}})["Hero"] == [*foes]


def test_he_goes_down_the_order_and_finishes_each_member():
    table = eldritch({"Hero": KILLER | {"attack": "3"}}, {"Post": POST, "Rat": POST | {"attack": "3", "count": 2}})
    assert attacked(table) == ["Rat 1", "Rat 1", "Rat 2", "Rat 2", "Post", "Post"]


def test_he_takes_the_member_with_least_life():
    archer = KILLER | {"attack": "1", "target": "Rat 2", "initiative": 1}
    table = eldritch({"Archer": archer, "Hero": KILLER}, {"Rat": POST | {"count": 3}})
    assert attacked(table) == ["Rat 2", "Rat 1", "Rat 3"]


@pytest.mark.parametrize("safe", [{"armour": "200"}, {"traits": {"immunity": "melee"}}, {"line": "back"}])
def test_he_passes_over_one_whom_he_cannot_hurt_or_reach_while_there_is_another(safe):
    table = eldritch({"Hero": KILLER}, {"Golem": POST | {"attack": "5"} | safe, "Post": POST})
    assert kill_orders(table)["Hero"] == ["Golem", "Post"]
    assert attacked(table, rounds=2) == ["Post", "Golem"]


def test_each_attack_passes_over_for_itself():
    hero = KILLER | {"attacks": [{"attack": "1", "tags": "fire"}, {"attack": "1"}]}
    foes = {"Imp": POST | {"attack": "5", "traits": {"immunity": "fire"}}, "Post": POST}
    assert attacked(eldritch({"Hero": hero}, foes), rounds=1) == ["Post", "Imp"]


def test_a_spell_that_hinders_passes_over_the_immune_and_not_the_armoured():
    hero = KILLER | {"abilities": ["Arcanum D12 > Mystic D12"], "spells": "curse"}
    weak = POST | {"resilience": 0}
    foes = {
        "Lich": weak | {"attack": "9", "traits": {"immunity": "curse"}},
        "Golem": weak | {"attack": "8", "armour": "99"},
    }
    told = str(ys.replay(eldritch({"Hero": hero}, foes | {"Post": weak}), set={"rules.max_rounds": 1}))
    assert "Golem's Resilience" in told and "Lich's Resilience" not in told


def test_names_come_first_and_then_the_sides_ruling():
    foes = {"Post": POST | {"count": 2}, "Rat": POST | {"attack": "3"}, "Wolf": POST | {"attack": "4"}}
    assert attacked(eldritch({"Hero": KILLER | {"target": "Post"}}, foes)) == ["Post 1", "Post 2", "Wolf", "Rat"]
    with pytest.raises(ys.InputError, match="must come last"):
        ys.load(eldritch({"Hero": KILLER | {"target": ["sensible", "Post"]}}, foes))


def test_a_combatant_called_sensible_is_still_meant():
    foes = {"Sensible": POST, "Wolf": POST | {"attack": "4"}}
    assert attacked(eldritch({"Hero": KILLER | {"target": "Sensible"}}, foes)) == ["Sensible", "Wolf"]


def test_the_ambush_under_both_rulings():
    assert ys.fight("ambush", runs=20_000).defeat.value == pytest.approx(0.275, abs=0.015)
    as_it_was = {"rules.party_target": "random", "rules.initiative_ties": "spread"}
    assert ys.fight("ambush", runs=20_000, set=as_it_was).defeat.value == pytest.approx(0.714, abs=0.015)


def test_every_answer_says_how_each_side_picks():
    sentence, count = "The heroes go for the Orcs, then the Ogre. The foes pick at random.", {"foes.Orc.count": "4..5"}
    fight = ys.fight("ambush", runs=200)
    answers = [
        ys.compare("ambush", ["foes.Orc.count=4"], runs=200),
        ys.sweep("ambush", count, runs=200),
        ys.tune("ambush", count, "defeat<=90%", runs=200),
        ys.adjust("ambush", "defeat<=90%", runs=200),
        ys.fight("ambush", given="Ogre.down", runs=200),
        ys.sheet("ambush"),
    ]
    for answer in [fight, *answers]:
        assert sentence in " ".join(str(answer).split())
    assert sentence in fight.first_screen().verdict
    assert fight.to_dict()["targets"]["party"] == {"tactic": "sensible", "kill_order": ["Orc", "Ogre"]}
    assert "pick" not in str(ys.fight("duel"))


def test_like_sides_are_told_how_to_even_the_fight():
    table = eldritch(HEROES, HEROES)
    (warning,) = ys.fight(table, runs=200).to_dict()["warnings"]
    path, value = warning.rpartition(", set ")[2].removesuffix(".").split("=")
    even = ys.fight(table, set={path: value}, runs=20_000)
    assert even.defeat.value == pytest.approx(0.5, abs=0.015) and not even.to_dict()["warnings"]


def test_compare_names_a_variant_that_changes_the_kill_order():
    variants = ys.compare("ambush", ["foes.Ogre.hit_points=20", "foes.Ogre.hit_points=43"], runs=200).to_dict()[
        "variants"
    ]
    assert "changes the kill order of the heroes to the Ogre, then the Orcs" in variants[0]["verdict"]
    assert "kill order" not in variants[1]["verdict"]


def test_a_purchase_keeps_the_kill_order_of_the_baseline():
    buyer = {"weapon": "axe", "abilities": ["Melee D6 > Axes D4"]}
    table = eldritch(HEROES, {"Buyer": buyer, "Other": {"attack": "D6+D4+2", "hit_points": 45}})
    base = ys.load(table)
    bought = base.set({"foes.Buyer.abilities.Endurance": "D6"})
    orders = [one.schedule[0].by_place[1, "kill order 0"] for one in (base, bought, bought.with_kill_orders_of(base))]
    assert orders[0] == orders[2] != orders[1]
    assert {offer.scenario.schedule[0].by_place[1, "kill order 0"] for offer in _offers(base, "Buyer")} == {orders[0]}


def test_the_one_who_dies_is_among_those_most_at_risk():
    sturdy = {"attack": "D6", "toughness": 6, "death_margin": 99}
    party = {"Ann": sturdy, "Bea": sturdy, "Cy": {"attack": "D6", "hit_points": 23}}
    result = ys.fight(eldritch(party, {"Orc": {"attack": "2D8", "hit_points": 50}}), runs=2000)
    assert result.measure("Cy.down").value < result.measure("Ann.down").value
    assert "Cy" in [hero.name for hero in result.heroes[:2]]
    assert "Cy (down" in _risk_line(result)


def test_plurals():
    names = ["Orc", "Wolf", "Shieldman", "Shaman", "Witch", "Harpy", "Samurai", "Orcs", "Thief", "Chief", "Boss"]
    assert (
        " ".join(map(plural, names))
        == "Orcs Wolves Shieldmen Shamans Witches Harpies Samurai Orcs Thieves Chiefs Bosses"
    )
