import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from generate_stories import story
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.sampling.planning import planner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.plans.plan import plan_of

USUAL_PLAY = {"rules.party_plans": False}
MAGE = {"abilities": ["Arcanum D12 > Mystic D12", "Willpower D12"], "attack": "1", "toughness": 30}
BOLT = {"name": "Bolt", "effect": "harm", "cost": 1}
FIREBALL = {"name": "Fireball", "effect": "harm", "attack_kind": "area", "cost": 2}
SPARK = BOLT | {"name": "Spark"}
RATS = {"Rat": {"attack": "D6", "hit_points": 6, "count": 8}}
SWARM = eldritch({"Mira": MAGE | {"spells": [BOLT, FIREBALL]}}, RATS)
RITUAL = eldritch(HEROES, {"Priest": {"attack": "D4", "hit_points": 24}, "Orc": ORC | {"count": 4}}) | {
    "loses": "round >= 4 and not Priest.down"
}
CALLER = {"attack": "D6", "hit_points": 20, "traits": {"summoner": "Ghoul"}}
GHOULS = {"count": 6, "conjured": True, "attack": "2D8+2", "hit_points": 40}
SUMMONING = eldritch(HEROES, {"Caller": CALLER, "Ghoul": GHOULS, "Orc": ORC | {"count": 4}})
WARDED = {
    "system": "eldritch",
    "wins": "Lich.down",
    "traits": {"warded": {"damaged": "if Pylon.standing: damage = 0"}},
    "party": {"Hero": {"attack": "10", "hit_points": 30, "phase": "D12"}},
    "foes": {
        "Lich": {"attack": "5", "hit_points": 20, "traits": ["warded"]},
        "Pylon": {"attack": "1", "hit_points": 10},
    },
}
# The Wall lasts longest, and so holds the door by the rule of thumb. But he kills nobody.
SLOW_DOOR = eldritch(
    {"Wall": {"attack": "0", "hit_points": 60}, "Blade": {"attack": "3D8", "hit_points": 50}},
    {"Orc": ORC | {"count": 3}},
) | {"frontage": 1}
DOOR = SLOW_DOOR | {"loses": "round >= 8"}


def plans(*sources, **options):
    planner._found.clear()
    with Work(**options) as work:
        return [one.plan for one in planner.planned(work, list(map(ys.load, sources)))]


def plan(source, changes=None):
    return ys.fight(source, set=changes, runs=2).plan


@pytest.mark.parametrize(
    ("scenario", "words", "measure"),
    [
        (RITUAL, "The heroes go for the Priest first.", "defeat"),
        (SUMMONING, "The heroes go for the Caller first.", "defeat"),
        (WARDED, "Hero goes for the Pylon first.", "defeat"),
        (SWARM, "Mira casts only Fireball.", "defeat"),
        (DOOR, "Blade holds the doorway.", "defeat"),
    ],
)
def test_the_heroes_see_what_the_rule_of_thumb_cannot(scenario, words, measure):
    planned, usual = (ys.fight(scenario, set=changes, runs=1000, workers=1) for changes in (None, USUAL_PLAY))
    assert planned.plan.words == words and words in str(planned)
    assert planned.measure(measure).high < usual.measure(measure).low - 0.2
    pinned = ys.fight(scenario, set=planned.plan.changes | USUAL_PLAY, runs=1000, workers=1)
    assert pinned.tallies == planned.tallies and pinned.plan.changes == {}


def test_json_has_the_plan_and_describes_the_usual_play_where_that_stands():
    figures = json.loads(json.dumps(ys.fight(RITUAL, runs=100).to_dict()))
    changes = {f"party.{hero}.kill_order": ["Priest"] for hero in HEROES}
    assert figures["plan"] == {"words": "The heroes go for the Priest first.", "changes": changes}
    usual = ys.fight(RITUAL, runs=100, set=USUAL_PLAY).to_dict()["plan"]
    assert usual == {"words": "The heroes go for the Orcs, then the Priest.", "changes": {}}


def test_an_exact_answer_is_exact_for_the_plan():
    foes = {"Bell": {"combat_skill": "Poor", "weapon": "staff"}, "Guard": {"combat_skill": "Good", "weapon": "sword"}}
    hero = {"combat_skill": "Good", "weapon": "sword", "hits_to_down": 4}
    table = {"system": "yarps", "party": {"Ren": hero}, "foes": foes, "loses": "round >= 1 and not Bell.down"}
    planned = ys.fight(table, exact=True)
    assert planned.runs is None and planned.plan.changes == {"party.Ren.kill_order": ["Bell"]}
    assert planned.defeat == ys.fight(table, exact=True, set={"party.Ren.target": "Bell"}).defeat


def test_a_plan_that_saves_lives_and_loses_more_often_is_never_taken():
    """With Blade in the door the Wall is spared more often, which is less harm by the weights."""
    heroes = SLOW_DOOR["party"] | {"Blade": {"attack": "3D8", "hit_points": 55}}
    usual, other = (ys.fight(SLOW_DOOR | {"party": heroes, **keys}, runs=4000) for keys in ({}, {"doorway": "Blade"}))
    harm = [25 * one.defeat.value + 10 * one.any_death.value + one.any_down.value for one in (usual, other)]
    assert harm[1] < harm[0] - 1 and other.defeat.low > usual.defeat.high + 0.05 and usual.plan.changes == {}


def test_where_every_single_move_loses_the_life_left_leads_on_to_a_pair_that_wins():
    hero = WARDED["party"]["Hero"] | {"hit_points": 36}
    foes = WARDED["foes"] | {"Pylon": {"attack": "1", "hit_points": 10}, "Spire": {"attack": "0", "hit_points": 10}}
    traits = {"warded": {"damaged": "if Pylon.standing or Spire.standing: damage = 0"}}
    result = ys.fight(WARDED | {"party": {"Hero": hero}, "foes": foes, "traits": traits}, runs=100)
    assert sorted(result.plan.changes["party.Hero.kill_order"]) == ["Pylon", "Spire"] and result.defeat.value == 0


@pytest.mark.parametrize(
    ("scenario", "changes"),
    [
        (RITUAL, {"party.*.plans": False}),
        (RITUAL, {"party.*.target": "Orc"}),
        (RITUAL, {"party.*.kill_order": "Orc"}),
        (RITUAL, {"rules.party_target": "random"}),
        (SWARM, {"party.Mira.plans": False}),
        (SWARM, {"party.Mira.spell_order": ["Bolt"]}),
        (DOOR, {"doorway": ["Wall"]}),
        (DOOR, {"party.Wall.plans": False}),
        (DOOR, {"party.Blade.npc": True}),
        ("duel", {}),
        ("orcs", {}),
    ],
)
def test_what_the_file_decides_is_left_alone_and_costs_no_search(scenario, changes, monkeypatch):
    monkeypatch.setattr(planner, "Playbook", None)
    assert plan(scenario, changes).changes == {}


def test_a_hero_who_does_not_plan_is_left_out_of_the_plan():
    first, *others = HEROES
    found = plan(RITUAL, {f"party.{first}.plans": False})
    assert found.words == f"All but {first} go for the Priest first."
    assert found.changes == {f"party.{hero}.kill_order": ["Priest"] for hero in others}


def test_a_spell_keeps_its_own_condition():
    table = eldritch({"Mira": MAGE | {"spells": [BOLT, FIREBALL | {"when": "round >= 99"}]}}, RATS)
    assert ys.fight(table, runs=500).defeat == ys.fight(table, runs=500, set=USUAL_PLAY).defeat


def reversed_lines(table):
    if not isinstance(table, dict):
        return table
    keys = table if "Road" in table else reversed(table)  # a day's encounters keep their order
    return {key: reversed_lines(table[key]) for key in keys}


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_the_plan_depends_on_the_scenario_alone(system):
    scenarios = [story(system, seed) for seed in range(3)]
    alone = [plans(scenario, seed=seed, runs=10 + seed)[0] for seed, scenario in enumerate(scenarios)]
    assert any(one.changes for one in alone)
    with ThreadPoolExecutor(1) as executor:
        assert plans(*scenarios, executor=executor) == alone
    assert plans(*(reversed_lines(one.to_dict()) for one in scenarios), workers=1) == alone


def test_a_day_is_told_by_encounter_and_what_holds_all_day_is_said_once():
    day = {"Nest": {"foes": RATS}, "Den": {"foes": RATS, "rest": {"toughness": "all", "spell_points": "all"}}}
    assert plan({"system": "eldritch", "party": SWARM["party"], "encounters": day}).words == "Mira casts only Fireball."
    rite = {"foes": RITUAL["foes"], "loses": RITUAL["loses"]}
    table = {"system": "eldritch", "party": HEROES, "encounters": {"Road": {"foes": {"Orc": ORC}}, "Crypt": rite}}
    assert plan(table).words == "In Crypt, the heroes go for the Priest first."


def test_a_plan_is_held_as_far_as_another_scenario_leaves_it_open():
    scenario = ys.load(RITUAL)
    found, hero = plan(scenario), next(iter(HEROES))
    tougher = scenario.set({"foes.Priest.hit_points": 900}).following(found)
    assert tougher.plan == found and tougher.to_dict()["party"] == scenario.to_dict()["party"]
    assert not tougher.set({"title": "Again"}).is_planned
    assert len(scenario.set({f"party.{hero}.target": "Orc"}).following(found).plan.changes) == len(HEROES) - 1
    assert scenario.set({"rules.party_target": "random"}).following(found).plan.changes == {}
    assert ys.load("ambush").following(found).plan.changes == {}


@pytest.mark.parametrize(
    ("order", "spells", "held"),
    [
        ([1], [FIREBALL, BOLT], ["Fireball"]),
        ([1], [BOLT, FIREBALL, SPARK], ["Fireball"]),
        ([], [SPARK, BOLT], []),
        ([1, 0], [SPARK, BOLT, FIREBALL], ["Fireball", "Bolt", "Spark"]),
        ([1], [BOLT, SPARK], None),
    ],
)
def test_a_casters_plan_is_held_by_the_names_of_the_spells(order, spells, held):
    scenario = ys.load(SWARM)
    choices = choices_of_the_plan(scenario)
    made = plan_of(scenario, choices, dict.fromkeys(choices, tuple(order)))
    changed = scenario.set({"party.Mira.spells": spells})
    assert changed.following(made).plan.changes.get("party.Mira.spell_order") == held


def test_a_days_doorway_may_name_a_foe_of_another_encounter():
    encounters = {"Gate": {"foes": DOOR["foes"]}, "Hall": {"foes": {"Ogre": {"attack": "1", "hit_points": 1}}}}
    day = {key: value for key, value in DOOR.items() if key != "foes"} | {"encounters": encounters}
    changes = plan(day | {"doorway": ["Ogre", "Orc 2"]}).changes
    assert changes == {"encounters.Gate.doorway": ["Blade", "Orc 2"], "encounters.Hall.doorway": ["Blade", "Ogre"]}


def test_a_guests_ability_that_a_check_reads_counts_under_a_plan_too():
    guide = {"abilities": ["Scrutiny D8"], "attack": "1", "toughness": 5, "npc": True}
    check = {"check": "Scrutiny", "who": "Guide", "against": "2D12"}
    crypt = {"foes": RITUAL["foes"], "loses": RITUAL["loses"], "party": {"Guide": guide}}
    day = {"system": "eldritch", "party": HEROES, "encounters": {"Crypt": crypt}}
    for table, is_idle in ((crypt, True), (crypt | {"avoid_check": check}, False)):
        scenario = ys.fight(day | {"encounters": {"Crypt": table}}, runs=2).scenario
        (guest,) = (group for _, group in scenario.groups() if group.name == "Guide")
        assert scenario.plan.changes and bool(scenario.not_played(guest)) == is_idle


def test_a_sheet_gives_the_kill_order_that_is_played():
    assert ys.sheet(RITUAL).combatants[0]["kill_order"] == ["Priest", "Orc"]
    assert ys.sheet(RITUAL, set=USUAL_PLAY).combatants[0]["kill_order"] == ["Orc", "Priest"]


def test_no_pass_tries_more_than_its_limit_and_it_starts_with_the_story(monkeypatch):
    sizes, sampled = [], planner.sampled

    def spy(work, laps, count, **options):
        sizes.append(count)
        return sampled(work, laps, count, **options)

    monkeypatch.setattr(planner, "sampled", spy)
    monkeypatch.setattr(planner, "PLANS_A_PASS", 3)
    rabble = {f"Thug {letter}": {"attack": "D6", "hit_points": 9 + n} for n, letter in enumerate("ABCDEFGHIJ")}
    (found,) = plans(RITUAL | {"foes": rabble | {"Priest": RITUAL["foes"]["Priest"]}})
    assert found.words == "The heroes go for the Priest first." and max(sizes) == 4
