import json
from statistics import fmean

import pytest
from questions.tactics.three_kinds import ONLY_TARGETS, open_fight, shortfall
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.sampling import counters
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.plans.plan import plan_of

QUICK = {"runs": 1500, "workers": 1}
OTHER_CHOICES = [*ONLY_TARGETS, "*.disarm", "*.defend"]
BOLT = {"name": "Bolt", "effect": "harm", "cost": 1}
FIREBALL = {"name": "Fireball", "effect": "harm", "attack_kind": "area", "cost": 2}
DISMISS = {"name": "Dismiss", "effect": "banish"}
MAGE = {"abilities": ["Arcanum D12 > Mystic D12", "Willpower D12"], "attack": "1", "toughness": 30}
RATS = {"Rat": {"attack": "D6", "hit_points": 6, "count": 8}}
# The hounds flee with their master, who does too little harm to come first by menace.
MASTER_AND_HOUNDS = {"Master": {"attack": "D4", "hit_points": 25}, "Hound": ORC | {"count": 9, "flees": "Master.down"}}
USUAL_PLAY = {"rules": {"party_plans": False}}  # so that the search has all to find
PACK = eldritch(HEROES, MASTER_AND_HOUNDS) | USUAL_PLAY
# The page adds nothing to the fight, and is the likeliest to die in it.
ESCORT = eldritch(
    {"Knight": {"attack": "2D8", "hit_points": 60}, "Page": {"attack": "0", "hit_points": 8}},
    {"Orc": ORC | {"count": 2}},
)


def swarm(*spells):
    return eldritch({"Mira": MAGE | {"spells": list(spells)}}, RATS) | USUAL_PLAY


@pytest.fixture(scope="module")
def pack():
    return ys.tactics(PACK, **QUICK)


def test_it_finds_the_foe_whose_fall_ends_the_fight_and_nothing_needless(pack):
    assert pack.words == "The heroes go for the Master first."
    assert pack.best.defeat.high < 0.01 < 0.3 < pack.usual.defeat.low
    (choice,) = pack.choices
    assert pack.measure == "defeat"
    assert choice.gain.value == pytest.approx(pack.usual.defeat.value - pack.best.defeat.value)


def test_each_play_is_the_fight_that_anyone_can_ask_for(pack):
    for result, changes in ((pack.usual, {}), (pack.best, pack.changes), (pack.careless, {"party.*.target": "random"})):
        again = ys.fight(PACK, set=changes, **QUICK)
        assert (result.any_down, result.rounds) == (again.any_down, again.rounds)


def test_json_frames_and_charts(pack):
    figures = json.loads(json.dumps(pack.to_dict()))
    assert {"changes", "words", "careless", "usual", "best", "unused"} <= figures.keys()
    assert figures["choices"][0]["gain"] == pack.choices[0].gain.to_dict()
    assert figures["choices"][0]["changes"] == figures["changes"]
    defeats = pack.to_frame().query("measure == 'defeat'").set_index("play")["value"]
    assert defeats["usual"] == pack.usual.defeat.value
    assert list(pack.to_frame("choices")["measure"]) == ["defeat", "any_death", "any_down"]
    assert pack.chart("choices").estimates == [pack.choices[0].gain.scaled(-100)]  # fewer defeats, as in the grid
    assert pack.chart().estimates[1] == pack.usual.defeat.scaled(100)


def test_no_fight_is_used_twice_and_none_that_chooses_is_reported(monkeypatch):
    steps, play_variants = [], counters.play_variants

    def spy(variants, seed, *options):
        steps.append({(seed, fight) for _, fights in variants for fight in fights})
        return play_variants(variants, seed, *options)

    monkeypatch.setattr(counters, "play_variants", spy)
    ys.tactics(PACK, seed=5, runs=400, workers=1)
    assert len(steps) > 3 and len(set().union(*steps)) == sum(map(len, steps))
    assert steps[-1] == {(5, fight) for fight in range(400)}


def test_it_starts_from_the_plan_and_its_changes_hold_that_plan():
    scenario = eldritch(HEROES | {"Page": ESCORT["party"]["Page"]}, MASTER_AND_HOUNDS)
    found, verdict = ys.tactics(scenario, goal="Page.dead", **QUICK), ys.fight(scenario, **QUICK)
    assert found.usual.rounds == verdict.rounds and found.changes.items() > {("rules.party_plans", False)}
    assert found.changes.keys() >= verdict.plan.changes.keys() and found.changes["party.Page.line"] == "back"
    assert ys.fight(scenario, set=found.changes, **QUICK).rounds == found.best.rounds


def test_it_can_name_another_to_hold_a_doorway_than_the_file_does():
    door = ESCORT | {"frontage": 1, "doorway": ["Page", "Orc"]}
    found = ys.tactics(door, **QUICK)
    assert found.changes["doorway"] == ["Knight", "Page", "Orc"] and "Knight holds the doorway." in found.words
    assert "doorway" not in ys.tactics(door, keep="doorway", **QUICK).changes


def test_it_orders_the_spells_and_names_one_that_is_never_worth_casting():
    plan = ys.tactics(swarm(DISMISS, BOLT, FIREBALL), **QUICK)
    names = [name for name in plan.changes["party.Mira.spell_order"] if name != "Dismiss"]
    assert names[0] == "Fireball" and plan.best.defeat.high < plan.usual.defeat.low - 0.3
    assert "Mira's Dismiss" in plan.unused and "Mira's Fireball" not in plan.unused


def test_of_two_spells_that_can_stand_in_for_each_other_only_one_is_unused():
    plan = ys.tactics(swarm(FIREBALL, FIREBALL | {"name": "Blaze"}), **QUICK)
    assert plan.choices == [] and plan.changes == {} and plan.best.defeat == plan.usual.defeat
    assert len({"Mira's Fireball", "Mira's Blaze"} & set(plan.unused)) == 1


def test_its_words_tell_what_it_keeps_of_the_partys_own_plan():
    party = {"Mira": MAGE | {"toughness": 8, "spells": [BOLT, FIREBALL]}, "Wall": {"attack": "1", "hit_points": 60}}
    found = ys.tactics(eldritch(party, RATS), **QUICK)
    assert found.changes["party.Mira.spell_order"] == ["Fireball"] and found.choices
    assert found.words.startswith(f"Mira casts only Fireball. {found.choices[0].words}.")
    assert "# Mira casts only Fireball." in found.to_toml()


def test_in_a_day_it_saves_spell_points_for_the_fight_that_needs_them():
    mira = MAGE | {"attack": "D6", "spell_points": 4, "spells": [FIREBALL]}
    gate = {"foes": {"Scarecrow": {"attack": "0", "hit_points": 40}}}
    day = {"system": "eldritch", "party": {"Mira": mira}, "encounters": {"Gate": gate, "Nest": {"foes": RATS}}}
    plan = ys.tactics(day | USUAL_PLAY, **QUICK)
    assert plan.changes == {"encounters.Gate.party.Mira.spell_order": []} == ys.fight(day, runs=10).plan.changes
    assert plan.words == "In Gate, Mira casts no spells."
    assert plan.best.defeat.high < plan.usual.defeat.low - 0.3 and "Mira's Fireball" not in plan.unused


def test_a_goal_shields_one_hero_and_keep_holds_a_choice():
    plan = ys.tactics(ESCORT, goal="page.dead", **QUICK)
    assert plan.changes["party.Page.line"] == "back" and plan.measure == "Page.dead"
    assert plan.best.measure("Page.dead").high < plan.usual.measure("Page.dead").low
    kept = ys.tactics(ESCORT, goal="Page.dead", keep="party.Page.line", **QUICK)
    assert kept.changes["party.Knight.guards"] == "Page" and "party.Page.line" not in kept.changes
    assert ys.tactics(ESCORT, goal="Page.dead", keep="party.*", **QUICK).changes == {}


def test_wins_are_maximised():
    plan = ys.tactics(PACK, goal="party", keep=OTHER_CHOICES, **QUICK)
    assert plan.best.measure("party").low > plan.usual.measure("party").high and plan.choices[0].gain.low > 0


def test_the_foes_play_against_the_party():
    plan = ys.tactics(ESCORT, for_="foes", **QUICK)
    assert plan.best.severity > plan.usual.severity and {"foes.Orc.target", "foes.Orc.kill_order"} >= set(plan.changes)
    hunting = ys.tactics(ESCORT, for_="foes", goal="Page.dead", **QUICK)
    assert hunting.best.measure("Page.dead").low > hunting.usual.measure("Page.dead").high


def test_it_starts_from_what_the_file_says_and_can_undo_it():
    plan = ys.tactics(ESCORT, goal="Page.dead", set={"party.Page.guards": "Knight"}, keep="*.line", **QUICK)
    assert plan.changes["party.Page.guards"] is False and "Page guards nobody." in plan.words


@pytest.mark.parametrize("scenario", [swarm(BOLT, FIREBALL), "mirror"])
def test_the_saved_plan_is_a_file_for_rules(yarps, tmp_path, scenario):
    (tmp_path / "fight.toml").write_text(ys.load(scenario).to_toml(), encoding="utf-8")
    plan = json.loads(yarps("tactics", "fight.toml", "--runs", 500, "-o", "plan.toml", "--json").out)
    played = json.loads(yarps("fight", "fight.toml", "--runs", 500, "--rules", "plan.toml", "--json").out)
    assert (played["defeat"], played["rounds"]) == (plan["best"]["defeat"], plan["best"]["rounds"])
    assert yarps("tactics", "fight.toml", "--runs", 500, "-o", "plan.toml").code == 2


def test_it_is_a_section_of_a_study_that_verifies(tmp_path):
    (tmp_path / "fight.toml").write_text(ys.load(ESCORT).to_toml(), encoding="utf-8")
    section = 'command = "tactics"\nscenario = "fight.toml"\nfor = "foes"\nkeep = ["*.line"]\nruns = 400'
    (tmp_path / "study.toml").write_text(f'title = "Play"\n[sections.a]\n{section}', encoding="utf-8")
    ys.report(tmp_path / "study.toml", tmp_path / "out.html")
    assert "The Orcs" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert ys.verify(tmp_path / "out.html").holds


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"for_": "villains"}, "unknown side"),
        ({"goal": "defeat<=5%"}, "one measure with no limit"),
        ({"goal": "Paige.dead"}, "Did you mean 'Page'"),
        ({"keep": "party.Page.lines"}, "Did you mean 'party.Page.line'"),
        ({"keep": "foes.Orc"}, "no choice of the party"),
        ({"exact": True}, "always simulated"),
        ({"set": {"party": {f"Hero {n}": ORC for n in range(100)}}}, "the limit is 100"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    with pytest.raises(ys.InputError, match=words):
        ys.tactics(ESCORT, **arguments)


@pytest.mark.parametrize(("system", "keep"), [("eldritch", OTHER_CHOICES), ("yarps", ONLY_TARGETS)])
def test_by_targets_alone_it_is_within_a_point_of_the_best_kill_order(system, keep):
    each = [shortfall(open_fight(system, seed), 8000, keep=keep) for seed in range(4)]
    assert fmean(harm for harm, _, _ in each) < 1
    assert not any(is_worse for _, _, is_worse in each)


def test_the_heroes_are_the_party():
    heroes, party = (ys.tactics("ambush", for_=side, runs=200).to_dict() for side in ("heroes", "party"))
    assert heroes == party


def test_its_changes_give_its_figures_where_a_move_leaves_a_plan_something_to_decide():
    """Once the Knight comes forward, the party could choose who holds the doorway."""
    door = ESCORT | {"frontage": 1}
    found = ys.tactics(door, set={"party.Knight.line": "back"}, keep=["doorway", "Page"], **QUICK)
    assert found.changes["party.Knight.line"] == "front" and found.changes["rules.party_plans"] is False


def test_a_spell_that_the_partys_plan_picks_is_not_called_useless():
    """It keeps her from a spell that wastes her turns. The one that she is left with is never cast."""
    mira = MAGE | {"attack": "5D12", "spells": [DISMISS, {"name": "Veil", "effect": "fortify"}]}
    scenario = ys.load(eldritch({"Mira": mira}, {"Rat": RATS["Rat"] | {"count": 2}}))
    choices = choices_of_the_plan(scenario)
    following = scenario.following(plan_of(scenario, choices, dict.fromkeys(choices, (0,))))
    found = ys.tactics(following, runs=200, workers=1)
    assert found.words.startswith("Mira casts only Dismiss.") and "Mira's Dismiss" not in found.unused
