"""Fights worked by hand, with flat dice: the six fixed traits, the events, and the rulings at their edges."""

import re

import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import play


def one(attack, life, phase, **more):
    """The higher `phase` goes first."""
    return {"attack": str(attack), "hit_points": life, "phase": f"D{phase}", "target": "first", **more}


def fight(party, foes, rounds=1, **more):
    return {"system": "eldritch", "rules": {"max_rounds": rounds}, "party": party, "foes": foes, **more}


def told(table):
    return [event["text"] for event in ys.replay(table, 0).events]


def attacks(table):
    """Each as "round attacker>target"."""
    events = ys.replay(table, 0).events
    return [f"{event['round']} {event['actor']}>{event['target']}" for event in events if event["kind"] == "attack"]


def tally(table):
    return play(ys.load(table).schedule, 1, range(1)).tallies[-1]


def test_regeneration_heals_at_the_start_of_his_turn_and_stops_at_full():
    troll = one(0, 20, 4, traits=["regeneration"], start={"hit_points": 18})
    table = fight({"Mira": one(2, 9, 8)}, {"Troll": troll}, 3)
    healed = ["Regeneration: Troll heals 3 (now 19).", "Regeneration: Troll heals 3 (now 20)."]
    assert [line for line in told(table) if "heals" in line] == [*healed, "Regeneration: Troll heals 2 (now 20)."]
    assert tally(table)["fired", "regeneration"] == 3


def test_poison_hurts_past_armour_for_his_next_turns():
    bite = [{"uses": 1, "traits": {"poison": {"amount": 2, "turns": 2}}}]
    lines = told(fight({"Mira": one(0, 20, 4, armour="3")}, {"Spider": one(4, 9, 8, attacks=bite)}, 4))
    assert [line for line in lines if "oison" in line] == [
        "Spider's poison: Mira is poisoned for 2 turns.",
        "Poisoned: Mira takes 2 damage (17 left).",
        "Poisoned: Mira takes 2 damage (15 left).",
    ]


def test_poison_needs_damage_and_never_stacks():
    spider = one(4, 9, 8, attacks=2, traits={"poison": {"amount": 2}})
    assert tally(fight({"Mira": one(0, 30, 4, armour="4")}, {"Spider": spider}))["fired", "poison"] == 0
    assert tally(fight({"Mira": one(0, 30, 4)}, {"Spider": spider}))["lost", 0, 0, "toughness"] == 4 + 4 + 2


@pytest.mark.parametrize(("blow", "turns", "first_round"), [(4, 1, 1), (5, 1, 2), (5, 2, 3)])
def test_stun_takes_his_next_turns(blow, turns, first_round):
    ogre = one(blow, 50, 8, attacks=[{"uses": 1}], traits={"stun": {"turns": turns}})
    table = fight({"Mira": one(1, 30, 4)}, {"Ogre": ogre}, 3)
    assert attacks(table)[1] == f"{first_round} Mira>Ogre"
    assert told(table).count("Mira cannot act.") == first_round - 1


@pytest.mark.parametrize(
    ("orc", "ripostes"), [({}, 2), ({"attack": "4"}, 0), ({"attack_kind": "missile"}, 0), ({"traits": ["riposte"]}, 2)]
)
def test_riposte_answers_one_harmless_melee_attack_a_round(orc, ripostes):
    mira = one(1, 30, 4, armour="3", traits=["riposte"])
    table = fight({"Mira": mira}, {"Orc": one(3, 50, 8, attacks=2) | orc}, 2)
    assert told(table).count("Riposte: Mira makes an extra attack.") == ripostes
    assert tally(table)["attacks", 0, 0] == 2 + ripostes


def test_a_riposte_is_not_answered_and_the_surprised_make_none():
    sides = {"Mira": one(0, 9, 4, traits=["riposte"])}, {"Orc": one(0, 9, 8, traits=["riposte"])}
    assert attacks(fight(*sides)) == ["1 Orc>Mira", "1 Mira>Orc", "1 Mira>Orc", "1 Orc>Mira"]
    assert attacks(fight(*sides, surprised="party")) == ["1 Orc>Mira"]


def test_cleave_strikes_once_more_in_a_turn():
    table = fight({"Hild": one(5, 9, 8, traits=["cleave"])}, {"Rat": one(0, 1, 4, count=3)})
    assert attacks(table) == ["1 Hild>Rat 1", "1 Hild>Rat 2", "1 Rat 3>Hild"]


def test_cleave_has_not_fired_when_nobody_is_left():
    assert tally(fight({"Hild": one(5, 9, 8, traits=["cleave"])}, {"Rat": one(0, 1, 4)}))["fired", "cleave"] == 0


@pytest.mark.parametrize(
    ("guards", "kind", "taken_by"),
    [
        (1, "melee", ["Guard", "Ilex", "Ilex"]),
        (2, "missile", ["Guard 1", "Guard 2", "Ilex"]),
        (1, "area", ["Guard", "Ilex"] * 3),
    ],
)
def test_each_guard_takes_one_single_attack_a_round(guards, kind, taken_by):
    party = {"Ilex": one(0, 30, 4), "Guard": one(0, 30, 4, guards="Ilex", count=guards)}
    table = fight(party, {"Orc": one(1, 9, 8, attacks=3, attack_kind=kind, target="Ilex")})
    assert [line.removeprefix("1 Orc>") for line in attacks(table) if "Orc>" in line] == taken_by


def test_a_strike_while_intercepting_keeps_its_own_target():
    traits = {"lunge": {"ally_attacked": "intercept()\nstrike(enemy)"}, "watch": {"ally_attacked": "pass"}}
    party = {"Ann": one(0, 9, 4), "Bo": one(1, 9, 4, traits=["lunge"])}
    foes = {"Xan": one(1, 9, 8), "Yor": one(0, 9, 2, traits=["watch"])}
    assert attacks(fight(party, foes, traits=traits))[:2] == ["1 Bo>Xan", "1 Xan>Bo"]


def test_the_events_come_in_the_order_of_the_table():
    events = ["start", "round_start", "turn", "ally_attacked", "attack", "defend", "damaged", "falls", "ally_falls"]
    events += ["after_attack", "afflicted", "after_defend", "round_end"]
    traits = {event: {event: "me.dodge += 1"} for event in events}
    traits["hex"] = {"after_attack": "apply(other, 'stunned', 1)"}
    orc = one(5, 9, 8, attacks=2, traits=[*events[:5], "after_attack", "hex", "round_end"])
    bo = one(0, 30, 4, traits=["ally_attacked", "ally_falls", "afflicted", "after_defend"])
    table = fight({"Ann": one(0, 2, 4, traits=["defend", "damaged", "falls", "after_defend"]), "Bo": bo}, {"Orc": orc})
    heard = [line.split(":")[0].lower() for line in told(table | {"traits": traits}) if "dodge goes" in line]
    assert [name.replace(" ", "_") for name in heard] == [
        *events[:10],
        *("attack", "after_attack", "afflicted", "after_defend", "round_end"),
    ]


def with_script(event, script, mira=None, orc=None, rounds=1):
    """Mira has it, and goes first."""
    party = {"Mira": one(6, 10, 8, traits=["odd"]) | (mira or {})}
    return fight(party, {"Orc": one(4, 20, 4) | (orc or {})}, rounds, traits={"odd": {event: script}})


@pytest.mark.parametrize(
    ("event", "script", "line", "lost"),
    [
        ("attack", "threat += 3", "Mira's odd: in the attack on Orc, threat goes from 6 to 9.", (4, 9)),
        ("attack", "threat -= 9", "Mira's odd: in the attack on Orc, threat goes from 6 to -3.", (4, 0)),
        ("defend", "armour = 3", "Mira's odd: in the attack on Mira, armour goes from 0 to 3.", (1, 6)),
        ("damaged", "damage -= 9", "Mira's odd: in the attack on Mira, damage goes from 4 to -5.", (0, 6)),
        ("after_defend", "hurt(other, damage)", "Mira's odd: Orc takes 4 damage (10 left).", (4, 10)),
        ("after_attack", "stopped = 2\nhurt(me, stopped)", "Odd: Mira takes 2 damage (8 left).", (6, 6)),
        ("turn", "end_turn()", "Odd: Mira does nothing else in this turn.", (4, 0)),
        ("turn", "flee()", "Odd: Mira flees.", (0, 0)),
        ("start", "apply(enemy, 'bleeds', 1)", 'Mira\'s odd: Orc is under "bleeds" for 1 turn.', (4, 7)),
    ],
)
def test_what_a_script_does_is_done_and_told(event, script, line, lost):
    table = with_script(event, script)
    counts = tally(table)
    assert [said for said in told(table) if "odd:" in said.lower()] == [line]
    assert (counts["lost", 0, 0, "toughness"], counts["lost", 1, 0, "toughness"], counts["fired", "odd"]) == (*lost, 1)


@pytest.mark.parametrize(
    ("event", "script"),
    [
        ("turn", "me.dodge -= 3"),
        ("turn", "heal(me, 3)"),
        ("after_attack", "other.toughness -= 1"),
        ("after_attack", "other.toughness = 5"),
        ("after_attack", "stopped = 2\nif stopped == 3: flee()"),
    ],
)
def test_a_trait_that_changed_nothing_has_not_fired(event, script):
    assert tally(with_script(event, script, orc={"hit_points": 6}))["fired", "odd"] == 0


def test_a_trait_has_fired_whatever_it_sets_off():
    traits = {"blast": {"turn": "hurt(all_enemies, 5)"}, "burst": {"falls": "heal(all_enemies, 1)"}}
    table = fight({"Ann": one(0, 9, 8, traits=["blast"], count=2)}, {"Rat": one(0, 1, 4, traits=["burst"], count=2)})
    counts = tally(table | {"traits": traits})
    assert (counts["fired", "blast"], counts["fired", "burst"]) == (1, 0)


def test_armour_reads_as_0_afterwards_if_a_script_took_it_lower():
    traits = {"odd": {"attack": "armour = -4", "after_attack": "hurt(me, 1 - armour)"}}
    assert "Odd: Mira takes 1 damage (9 left)." in told(with_script("turn", "") | {"traits": traits})


@pytest.mark.parametrize(("healed", "stays_up"), [(3, False), (4, True)])
def test_one_who_is_healed_above_0_as_he_falls_stays_up(healed, stays_up):
    table = with_script("falls", f"heal(me, {healed})", orc={"attack": "13"})
    assert tally(table)["down", 0, 0] == (not stays_up)


def test_at_a_rounds_end_all_act_before_any_falls():
    aura = {"traits": {"aura": 9}}
    table = fight({"Mira": one(0, 5, 8, **aura)}, {"Orc": one(0, 5, 4, **aura)}, 3)
    assert tally(table)["length", 2, 1] == 1


def test_nobody_flees_from_a_side_that_is_already_beaten():
    table = fight({"Mira": one(0, 5, 8)}, {"Orc": one(0, 5, 4, traits={"aura": 9}, flees="round >= 1")})
    assert told(table)[-1] == "The foes win: no hero is left standing."


def test_an_immunity_says_what_it_stops():
    table = fight({"Mira": one(0, 9, 4, traits={"immunity": "poison"})}, {"Spider": one(1, 9, 8, traits=["poison"])})
    assert "Immunity: Mira resists being poisoned." in told(table)


def test_a_damaged_script_cancels_a_critical():
    fighter = {"combat_skill": "Fair", "hits_to_down": 2}
    party, foes = {"Aki": fighter | {"traits": ["hero_point"]}}, {"Ben": {"combat_skill": "Superb", "weapon": "spear"}}
    lines = told(fight(party, foes, 2) | {"system": "yarps"})
    assert [line for line in lines if line.startswith(("Ben", "Aki is"))] == [
        "Ben hits Aki, and does no harm.",
        "Ben attacks Aki: a critical success.",
        "Aki is dead.",
    ]


def test_a_limited_attack_is_kept_until_there_is_someone_to_meet_it():
    breath = [{"attack_kind": "area", "uses": 1}]
    table = fight({"Mira": one(3, 9, 8, attacks=breath)}, {"Orc": one(0, 9, 4, arrives=2)}, 2)
    assert attacks(table) == ["2 Mira>Orc", "2 Orc>Mira"]


def test_a_turn_spent_out_of_reach_is_told():
    table = fight({"Mira": one(3, 9, 8, missile_attack="2")}, {"Orc": one(0, 9, 4)}, distance=1)
    assert told(table)[:2] == ["Mira attacks Orc, threat 2: 2 off Toughness (7 left).", "Orc can reach nobody."]


def test_a_flier_who_tries_to_disarm_comes_within_reach():
    harpy = {"weapon": "axe", "disarm": True, "flies": True, "phase": "D12"}
    assert "1 Mira>Harpy" in attacks(fight({"Mira": {"weapon": "axe"}}, {"Harpy": harpy}))


def test_a_caster_who_is_stunned_loses_his_hold():
    witch = one(0, 30, 12, abilities=["Arcanum D8 > Mystic D8"], spells=[{"effect": "influence", "when": "round == 1"}])
    foes = {"Orc": one(0, 9, 4, resilience=0), "Ogre": one(5, 9, 8, traits=["stun"])}
    lines = told(fight({"Witch": witch, "Bo": one(0, 9, 2)}, foes, 2))
    assert lines[lines.index("Ogre's stun: Witch is stunned for 1 turn.") + 1] == "Witch's hold ends."
    assert "Orc cannot act." not in lines


def series(party, first, second):
    return {"system": "eldritch", "party": party, "encounters": {"One": first, "Two": second}}


def test_a_hero_who_comes_late_is_not_waited_for_once_he_is_down():
    party = {"Ann": one(1, 9, 4), "Late": one(0, 1, 2, arrives=3)}
    first = {"foes": {"Orc": one(1, 4, 8, target="Late")}}
    assert tally(series(party, first, {"foes": {"Ogre": one(20, 50, 8)}}))["length", 1, 1] == 1


def test_a_hero_who_comes_late_still_meets_a_hazard():
    pit = {"hazard": {"check": "Endurance", "against": "20", "damage": 2}}
    table = series({"Ann": one(1, 9, 4), "Late": one(0, 9, 2, arrives=3)}, pit, {"foes": {"Rat": one(0, 1, 2)}})
    assert "Late takes 2 damage (7 left)." in told(table)


def test_a_change_by_a_hook_is_told():
    @ys.house_rule("eldritch", "round_end")
    def bleed(fighter):
        fighter.toughness -= 1 * fighter.in_party

    table = fight({"Mira": one(0, 9, 8)}, {"Orc": one(0, 9, 4)}) | {"rules": {"max_rounds": 1, "bleed": True}}
    assert [line for line in told(table) if "house" in line] == [
        "By the house rule bleed, Mira's toughness goes from 9 to 8."
    ]


@pytest.mark.parametrize(("attack", "lost"), [("3", 3), ("D1+2", 6)])
def test_only_dice_can_show_their_maximum(attack, lost):
    table = fight({"Mira": one(attack, 9, 8, traits=["critical_on_maximum"])}, {"Orc": one(0, 9, 4)})
    assert tally(table)["lost", 1, 0, "toughness"] == lost


def test_a_hook_can_fell_the_attacker():
    @ys.house_rule("eldritch", "after_hit")
    def thorns(attacker):
        attacker.toughness -= 9

    table = fight({"Mira": one(1, 9, 8)}, {"Orc": one(0, 9, 4)}) | {"rules": {"thorns": True}}
    assert told(table)[-2:] == ["Mira is dead.", "The foes win: no hero is left standing."]


def test_at_a_hazard_a_standing_that_he_leaves_out_is_fair():
    guard = {"hazard": {"check": "Honour", "against": "Simple", "damage": 1}}
    party = {"Aki": {"attributes": {"Honour": "Fair"}}, "Ben": {}}
    lines = told(series(party, guard, {"foes": {"Rat": {}}}) | {"system": "yarps"})
    assert lines[:2] == ["Aki passes the check.", "Ben passes the check."]


def test_one_who_is_lifted_and_felled_by_his_own_falls_script_falls_once():
    traits = {"throes": {"falls": "heal(me, 9)\nhurt(me, 20)"}, "grief": {"ally_falls": "hurt(me, 1)"}}
    foes = {"Imp": one(0, 2, 4, traits=["throes"]), "Kin": one(0, 9, 4, traits=["grief"])}
    table = fight({"Mira": one(3, 9, 8)}, foes, traits=traits)
    assert [event["target"] for event in ys.replay(table, 0).events if event["kind"] == "falls"] == ["Imp"]
    assert tally(table)["fired", "grief"] == 1


@pytest.mark.parametrize("name", ["god sent curse", "god given curse"])
def test_a_condition_runs_out_whatever_it_is_called(name):
    traits = {name: {"turn": "hurt(me, 1)"}, "hex": {"start": f'apply(enemy, "{name}", 1)'}}
    table = fight({"Mira": one(0, 9, 8, traits=["hex"])}, {"Orc": one(0, 9, 4, count=2)}, 5, traits=traits)
    assert tally(table)["fired", name] == 1


def test_an_enemy_reads_as_0_at_a_hazard():
    traits = {"spite": {"falls": "heal(me, enemy.weaponry + 1)"}}
    pit = {"hazard": {"check": "Endurance", "against": "20", "damage": "9"}}
    table = {"system": "eldritch", "party": {"Mira": one(0, 9, 8, traits=["spite"])}, "traits": traits}
    encounters = {"Pit": pit, "Cave": {"foes": {"Orc": one(0, 9, 4)}}}
    assert "Spite: Mira heals 1 (now 1)." in told(table | {"encounters": encounters})


def test_dice_that_a_condition_hands_on_stay_dice():
    traits = {
        "sting": {"after_attack": 'apply(other, "larva", 1, amount=bite)', "settings": {"bite": "D100"}},
        "larva": {"turn": 'apply(me, "rot", 9, amount=amount)', "settings": {"amount": 1}},
        "rot": {"turn": "hurt(me, amount)", "settings": {"amount": 1}},
    }
    wasp = one(0, 9, 8, attacks=[{"uses": 1}], traits=["sting"])
    lines = told(fight({"Mira": one(0, 900, 4)}, {"Wasp": wasp}, 5, traits=traits))
    amounts = [re.findall(r"\d+", line)[0] for line in lines if line.startswith("Rot")]
    assert len(set(amounts)) > 2
