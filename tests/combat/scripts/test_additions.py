"""Shared counters, rerolls, dice from stats, summons, `another_enemy`, and the events after and in place of a turn."""

import random

import pytest

import yarps_sim as ys
from yarps_sim.base.errors import TooLarge
from yarps_sim.combat.scripts.parsing import EVENTS
from yarps_sim.engine.exact.solver import solved
from yarps_sim.engine.simulate.play import simulate

NO_POOLS = dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
SWORD = {"attack": None, "weapon": "long sword", "abilities": ["Melee D8 > Swords D6 > Long sword D4"]}


def one(**keys):
    return {"attack": "0", "toughness": 50, **NO_POOLS} | keys


def fight(trait=None, party=None, foes=None, rounds=3, **keys):
    """A has the trait `mine`, and acts first. Nobody does any harm unless it is given."""
    party = {"A": one(phase="D12", traits=["mine"] if trait else [])} | (party or {})
    table = {"system": "eldritch", "party": party, "foes": foes or {"X": one()}, "rules": {"max_rounds": rounds}}
    return table | {"traits": {"mine": trait} if trait else {}} | keys


def lost(table, side=1, runs=1, encounter=0):
    """The Toughness that each member of a side loses, on average."""
    schedule = ys.load(table).schedule
    tally = simulate(schedule, 1, range(runs))[-len(schedule) :][encounter]
    return [tally["lost", side, place, "toughness"] / runs for place in range(schedule[encounter].shape.size(side))]


def story(table):
    return " ".join(str(ys.replay(table)).split())


SPENDS = {"shared": {"tokens": 3}, "turn": "if side.tokens:\n side.tokens -= 1\n hurt(enemy, 1)"}


def test_each_side_has_its_own_shared_counter():
    table = fight(SPENDS, {"B": one(traits=["mine"])}, {"X": one(traits=["mine"], target="A")})
    assert (lost(table), lost(table, side=0)) == ([3], [3, 0])


def test_a_shared_counter_outlives_its_bearer():
    trait = {"shared": {"anger": 0}, "falls": "side.anger += 5", "turn": "hurt(enemy, side.anger)"}
    assert lost(fight(trait, {"B": one(traits=["mine"], toughness=1)}, {"X": one(attack="1", target="B")})) == [10]


@pytest.mark.parametrize(
    ("lasting", "rest", "expected"), [(False, {}, 2), (True, {}, 1), (True, {"rest": {"traits": "all"}}, 2)]
)
def test_a_lasting_shared_counter_goes_on_until_a_rest_renews_it(lasting, rest, expected):
    table = fight(SPENDS | {"lasting": lasting})
    foes = {"X": one(flees="round >= 2")}
    table = table | {"encounters": {"One": {"foes": foes}, "Two": {"foes": foes} | rest}}
    del table["foes"]
    assert lost(table, encounter=1) == [expected]


def test_a_shared_counter_has_a_path():
    assert lost(ys.load(fight(SPENDS)).set({"traits.mine.shared.tokens": 2})) == [2]


@pytest.mark.parametrize(
    ("trait", "foe"),
    [
        ({"turn": "side = 2\nhurt(enemy, side)"}, "X"),
        ({"turn": "reroll = 2\nturn_ended = reroll\nanother_enemy = turn_ended\nhurt(enemy, another_enemy)"}, "X"),
        ({"attack": "poor_roll = 2\nthreat += poor_roll"}, "X"),
        ({"settings": {"side": "X"}, "turn": "side.toughness -= 2"}, "X"),
        ({"settings": {"another_enemy": "X"}, "turn": "hurt(another_enemy, 2)"}, "X"),
        ({"counters": {"can_be_summoned": 2}, "turn": "hurt(enemy, me.can_be_summoned)"}, "X"),
        ({"turn": "if Side.standing: hurt(Side, 2)"}, "Side"),
        ({"shared": {"n": 2}, "turn": "if side.standing: hurt(side, side.n)"}, "Side"),
        ({"turn": "hurt(Another_enemy, 2)"}, "Another enemy"),
    ],
)
def test_a_file_keeps_its_own_meaning_of_a_new_name(trait, foe):
    assert "48" in story(fight(trait, foes={foe: one()}, rounds=1))


def test_a_trait_of_the_files_own_replaces_a_new_ready_made_one():
    table = fight(party={"A": one(traits=["cover"])}) | {"traits": {"cover": {"turn": "hurt(enemy, 1)"}}}
    assert lost(table) == [3]


@pytest.mark.parametrize("name", ["power_bonus", "party_plans", "engaged_archers"])
def test_a_trait_of_the_files_own_keeps_a_name_that_a_rule_was_given_later(name):
    table = fight() | {"traits": {name: {"settings": {"amount": 1}, "turn": "hurt(enemy, amount)"}}}
    renamed = fight() | {"traits": {"mine": table["traits"][name]}}
    mine = lost(ys.load(renamed).set({"rules.mine": 2}))
    assert lost(ys.load(table).set({f"rules.{name}": 2})) == mine != lost(renamed)


def test_a_mark_of_the_files_own_gains_no_script_from_a_new_ready_made_trait():
    table = fight(party={"A": one(attack="3", traits=["darkness"])})
    assert lost(table | {"traits": {"darkness": {"about": "Casts no shadow."}}}) == [9]
    assert lost(table | {"traits": {"darkness": {"settings": {"penalty": 1}}}}) == [6]


def test_no_extra_attack_follows_one_who_takes_no_turns():
    party = {"Wen": {"npc": True, "hit_points": 9, "traits": ["darkness"]}}
    foes = {"X": one(attack="1", target="A", traits={"legendary": 9})}
    assert lost(fight(None, party, foes, rounds=1), side=0) == [2, 0]


@pytest.mark.parametrize(
    ("trait", "problem"),
    [
        ({"turn": "side.tokens -= 1"}, "shared = { tokens = 0 }"),
        ({"shared": {"tokens": 1}, "turn": "side.token -= 1"}, "Did you mean 'tokens'"),
        ({"shared": {"tokens": 1}, "turn": "me.tokens -= 1"}, "Write side.tokens"),
        ({"shared": {"tokens": 1}, "turn": "tokens = 1"}, "Write side.tokens"),
        ({"shared": {"tokens": 1}, "turn": "hurt(me, tokens)"}, "Write side.tokens"),
        ({"shared": {"tokens": "many"}, "turn": "pass"}, "shared.tokens"),
        ({"turn": "reroll()"}, "belongs in the event `attack` or `defend`"),
        ({"attack": "reroll(2)"}, "write this like reroll()"),
        ({"attack": "sacrifice()"}, "belongs in the event `turn` or `turn_end`"),
        ({"turn": "hurt(me, roll(6))"}, "a stat for its sides"),
        ({"turn": "hurt(me, roll(me.Endurence))"}, "Did you mean 'Endurance'"),
        ({"turn": "hurt(me, poor_roll)"}, "poor_roll"),
        ({"turn": "summon(Imp)"}, "a name in quotes"),
        ({"turn": "summon('Imp')"}, "unknown combatant"),
        ({"turn": "summon('A')"}, "Make A `conjured`"),
        ({"turn": "summon('X')"}, "X is an enemy of A"),
        ({"turn_end": "hurt(other, 1)"}, "there is no `other` in `turn_end`"),
    ],
)
def test_mistakes(trait, problem):
    with pytest.raises(ys.InputError) as error:
        ys.load(fight(trait))
    assert problem in str(error.value)


def test_a_defender_keeps_the_lower_roll_and_modifiers_still_apply():
    table = fight({"defend": "reroll()"}, foes={"X": one(attack="D2+1", traits={"charge": 4})}, rounds=1)
    assert solved(ys.load(table).schedule)["lost", 0, 0, "toughness"] == pytest.approx(1.25 + 1 + 4)
    assert "is made again and gives" in story(table)


def test_the_chart_of_threats_follows_a_reroll():
    tally = simulate(
        ys.load(fight({"attack": "reroll()"}, {"A": one(attack="D2", traits=["mine"])})).schedule, 1, range(999)
    )[0]
    assert tally["threat", 0, 0, 2] / tally["attacks", 0, 0] == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize(("stat", "mean"), [("Endurance", 5.5), ("weaponry", 0), ("allies", 1)])
def test_a_stat_gives_the_sides_of_a_die(stat, mean):
    party = {"A": one(abilities=["Endurance D10"], traits=["mine"])}
    table = fight({"turn": f"hurt(enemy, roll(me.{stat}))"}, party, rounds=1)
    assert solved(ys.load(table).schedule)["lost", 1, 0, "toughness"] == pytest.approx(mean)


def test_a_die_has_a_limit_only_where_it_is_rolled():
    foes = {"X": one(toughness=1001)}
    assert lost(fight({"turn": "hurt(X, round > 5 and roll(X.toughness))"}, foes=foes)) == [0]
    with pytest.raises(ys.InputError, match="over 1,000 sides"):
        lost(fight({"turn": "hurt(X, roll(X.toughness))"}, foes=foes))


def test_the_summoned_join_one_by_one_and_silence_the_warning():
    imps = {"Imp": one(attack="1", count=2, conjured=True)}
    table = fight({"turn": "summon('Imp')"}, imps, rounds=4)
    assert lost(table) == [3 + 2]
    assert "A summons Imp 2, who will join in the next round" in story(table)
    assert "never joins" not in str(ys.fight(table, runs=10))
    assert "Imp never joins" in str(ys.fight(fight(None, imps), runs=10))


@pytest.mark.parametrize(("second", "expected"), [({}, [3, 3]), ({"flies": True, "attack_kind": "missile"}, [6, 0])])
def test_another_enemy_is_the_same_only_if_nobody_else_is_in_reach(second, expected):
    party = {"A": one(attack="1", traits=["mine"], target="X")}
    assert lost(fight({"turn_end": "strike(another_enemy)"}, party, {"X": one(), "Y": one(**second)})) == expected


def test_the_events_after_a_turn():
    trait = {"turn_end": "hurt(X, 1)", "enemy_turn_end": "hurt(other, 2)"}
    assert lost(fight(trait, foes={"X": one(), "Y": one()})) == [9, 6]


@pytest.mark.parametrize(("margin", "expected"), [(5, 2), (1, 0)])
def test_one_who_is_down_and_not_dead_has_a_down_turn(margin, expected):
    party = {"A": one(toughness=1, death_margin=margin, phase="D12", traits=["mine"]), "B": one()}
    assert lost(fight({"down_turn": "hurt(enemy, 1)"}, party, {"X": one(attack="2", target="A")})) == [expected]


@pytest.mark.parametrize("leaving", [{"flees": "true"}, {"traits": ["shy"]}])
def test_one_who_is_felled_as_he_flees_is_down(leaving):
    table = fight({"enemy_flees": "hurt(other, 50)"}, foes={"X": one(**leaving)})
    table["traits"]["shy"] = {"after_defend": "flee()"}
    assert simulate(ys.load(table).schedule, 1, range(1))[0]["down", 1, 0] == 1


def test_a_turn_is_given_up_only_once():
    party = {
        "A": one(start={"toughness": 9}, traits=[{"summoner": "Imp"}, "healing_potion"]),
        "Imp": one(conjured=True),
    }
    tally = simulate(ys.load(fight(None, party, rounds=1)).schedule, 1, range(1))[0]
    assert (tally["fired", "summoner"], tally["fired", "healing_potion"]) == (1, 0)


@pytest.mark.parametrize(("times", "means"), [(1, [13.5, 11, 11, 11]), (3, [13.5, 11, 7.5, 7.5])])
def test_a_sacrifice_takes_the_mastery_and_then_the_specialization(times, means):
    party = {"A": one(**SWORD, traits={"sacrifice": {"at": 100, "weaponry": 99, "times": times}})}
    table = fight(None, party, {"X": one(toughness=999)}, rounds=4)
    assert lost(table, runs=4000)[0] == pytest.approx(sum(means), abs=0.5)
    assert "A sacrifices a D4 of the chain, and has Weaponry 4." in story(table)


def test_each_die_of_a_split_attack_has_the_whole_bonus():
    table = fight(None, {"A": one(**SWORD, traits=["split_attack"], target="first")}, {"X": one(count=3)}, rounds=1)
    assert lost(table, runs=4000) == pytest.approx([7.5, 6.5, 5.5], abs=0.2)
    assert "A splits the attack among 3 enemies." in story(table)


@pytest.mark.parametrize("option", ["sacrifice", "split_attack"])
def test_an_option_that_cannot_be_taken_is_warned_of(option):
    assert f"`{option}` skips A" in str(ys.fight(fight(None, {"A": one(traits=[option])}), runs=10))


@pytest.mark.parametrize(("share", "casts"), [(None, False), (0.6, False), ("61%", True)])
def test_heal_below_holds_in_a_fight_and_between_encounters(share, casts):
    spell = {"effect": "restore"} | ({"heal_below": share} if share else {})
    healer = one(abilities=["Arcanum D12 > Mystic D12"], spells=[spell], toughness=10)
    assert ("A casts" in story(fight(None, {"A": healer | {"start": {"toughness": 6}}}))) == casts
    foes = {"foes": {"X": one(attack="4", flees="true")}}
    day = {"system": "eldritch", "party": {"A": healer | {"phase": "D12"}}}
    day["encounters"] = {"One": foes, "Two": {"hazard": {"check": "Agility", "against": "0", "damage": 1}}}
    assert ("A casts" in story(day)) == casts


def test_only_a_spell_of_restore_has_heal_below():
    caster = one(abilities=["Arcanum D6"], spells=[{"effect": "harm", "heal_below": 0.5}])
    with pytest.raises(ys.InputError, match="does not use `heal_below`"):
        ys.load(fight(None, {"A": caster}))


SMALL = {"combat_skill": "Good", "weapon": "sword", "armour": "full", "hits_to_down": 2}


@pytest.mark.parametrize(
    "trait",
    [
        *("advantage", "reroll_tokens", "opportunity_attack", "legendary", "side_initiative", "cover", "charge"),
        *({"summoner": "Imp"}, "spite", "last_word", "luck"),
    ],
)
def test_the_solver_agrees_or_refuses(trait):
    traits = {
        "spite": {"down_turn": "hurt(enemy, 1)"},
        "last_word": {"turn_end": "strike(another_enemy)"},
        "luck": {"shared": {"spent": 0}, "attack": "if poor_roll and not side.spent:\n side.spent = 1\n reroll()"},
    }
    ally = {"Imp": SMALL | {"hits_to_down": 1, "conjured": "summoner" in trait}}
    foes = {
        "X": SMALL
        | {
            "hits_to_down": 3,
            "flees": "me.hits_left == 1",
            "attacks": [{"attack_kind": "missile"}],
        }
    }
    party = {"A": SMALL | {"traits": [trait]}, **ally}
    schedule = ys.load(
        {"system": "yarps", "party": party, "foes": foes, "traits": traits, "rules": {"max_rounds": 6}}
    ).schedule
    if trait in ("reroll_tokens", "legendary", "side_initiative", "opportunity_attack", "charge"):
        with pytest.raises(TooLarge, match=r"the solver|states"):
            solved(schedule)
        return
    exact, counted = solved(schedule), simulate(schedule, 1, range(20_000))[0]
    for key in [("down", 1, 0), ("down", 0, 0), ("attacks", 0, 0)]:
        assert exact[key] == pytest.approx(counted[key] / 20_000, abs=0.06 if key[0] == "attacks" else 0.015)


CALLS = ["reroll({})", "reroll()", "summon({})", "strike({})", "hurt({}, {})", "sacrifice()", "split_attack()"]
CALLS += ["hurt(me, roll({}))", "{} = {}", "{} -= 1", "if {}: flee()", "if {}: reroll()", "apply({}, 'mine', {})"]
TERMS = ["side.pot", "side.pot", "side", "pot", "side.down", "another_enemy", "another_enemy.allies", "other", "1"]
TERMS += ["'Imp'", "'Imp 2'", "''", "group", "group.can_be_summoned", "me.can_be_summoned", "me.basic_die"]
TERMS += ["poor_roll", "turn_ended", "roll(side.pot)", "roll(other.initiative)", "me.has('mine')", "all_enemies"]


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_any_use_of_the_additions_is_played_or_clearly_refused(system):
    rng, played = random.Random(1), 0
    kit = SMALL if system == "yarps" else one(**SWORD, toughness=5)
    for _ in range(250):
        line = rng.choice(CALLS).format(*rng.sample(TERMS, 2))
        trait = {"shared": {"pot": 2}, "settings": {"group": "Imp"}, rng.choice(EVENTS): line}
        party = {"A": kit | {"traits": ["mine"]}, "Imp": kit | {"conjured": True, "count": 2}}
        table = fight(trait, party, {"X": kit | {"count": 2, "flees": "round >= 2"}}, system=system)
        table |= {rng.choice(["wins", "loses"]): rng.choice(TERMS)} if rng.random() < 0.15 else {}
        try:
            simulate(ys.load(table).schedule, 1, range(4))
            played += 1
        except ys.InputError as error:
            assert error.problem and error.path
    assert played > 20
