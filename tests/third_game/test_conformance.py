"""What every game must do. Snowballs, in this folder, shows that shared code assumes neither of the bundled games."""

import json
import math
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import typer
from third_game.game import EXAMPLES, Snowballs

import yarps_sim as ys
from yarps_sim.app import page
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.cli.commands import app
from yarps_sim.engine.compile import programs, slots
from yarps_sim.games.api import game as games

SNOWBALLS = Snowballs()


@dataclass(frozen=True)
class Sample:
    """All that the suite knows of a game."""

    system: str
    hero: dict
    foe: dict
    huge: dict  # makes a combatant's numbers too large for the narrowest integers
    check: tuple[str, str]
    hazard: dict
    hook: str  # at which adding to the argument of that name helps an attack
    house_rule: str
    budget: int

    def scenario(self, heroes=2, foes=2, **keys):
        party, foes = {"Hero": self.hero | {"count": heroes}}, {"Foe": self.foe | {"count": foes}}
        return {"system": self.system, "party": party, "foes": foes, **keys}


SAMPLES = [
    Sample(
        "snowballs",
        {"arm": 3, "coat": 1},
        {"coat": 1},
        {"arm": 120, "warmth": 300},
        ("arm 2", "5"),
        {"check": "arm", "against": 6},
        "force",
        "packed_ice",
        4,
    ),
    Sample(
        "eldritch",
        {"attack": "D6+1", "toughness": 12, "weaponry": 0, "evade": 0, "deflect": 0, "dodge": 0},
        {"attack": "D6", "hit_points": 6},
        {"attack": "D6+120", "toughness": 300},
        ("D8", "hard"),
        {"check": "Agility", "against": "easy"},
        "threat",
        "stances",
        4,
    ),
    Sample(
        "yarps",
        {"combat_skill": "Good", "weapon": "sword", "armour": "full"},
        {"combat_skill": "Good", "weapon": "spear", "armour": "full"},
        {"hits_to_down": 100, "attacks": 40},
        ("Good", "Difficult"),
        {"check": "Speed", "against": "Difficult"},
        "margin",
        "stances",
        4,
    ),
]
GRIT = {"traits": {"grit": {"settings": {"luck": "D2"}, "damaged": "if luck == 2 and me.in_party: damage = 0"}}}
HOOKS = {
    "force": lambda force, attacker: force + attacker.in_party,
    "threat": lambda threat, attacker: threat + attacker.in_party,
    "margin": lambda margin, attacker: margin + attacker.in_party,
}
QUICK = "--runs 300"
# Each command, and words that its answer must have.
COMMANDS = {
    "fight": (f"fight.toml --readings --full {QUICK}", "Party wins"),
    "replay": ("fight.toml", "Round 1"),
    "compare": (f"fight.toml --variant foes.Foe.count=5 --variant rules.{{house_rule}}=true {QUICK}", "Foe ×5"),
    "sweep": (f"fight.toml --vary foes.Foe.count=1..3 {QUICK}", "3"),
    "tune": ("fight.toml --vary foes.Foe.count=1..6 --goal defeat<=90%", "defeat"),
    "adjust": (f"fight.toml --goal defeat>=90% {QUICK}", "--set"),
    "suggest": (f"fight.toml --goal defeat>=60% --with Foe {QUICK}", "--set"),
    "rate": (f"fight.toml --mixes 4 {QUICK}", "overwhelming from 100"),
    "tactics": (f"fight.toml --for foes {QUICK}", "Careless"),
    "card": (f"fight.toml -o card.html {QUICK}", "card.html"),
    "records": (f"fight.toml -o attacks.csv --table attacks {QUICK}", "Hero"),
    "sheet": ("fight.toml", "grit"),
    "check": ("{check[0]!r} {check[1]}", "%"),
    "rules": ("{system}", "{house_rule}"),
    "traits": ("{system} {house_rule}", "[traits.{house_rule}]"),
    "examples": ("", "{system}"),
    "weights": (f"fight.toml --for Hero {QUICK}", "Hero"),
    "builds": (f"{{system}} --budget {{budget}} {QUICK}", "Build"),
    "playtest": ("{system} --variant rules.{house_rule}=true --fights 10 --runs 100", "{house_rule}"),
    "balance": ("{system} fight.toml --goal rounds>=+0.1 --fights 0 --runs 100 --changes 1 -o new.toml", "--set"),
    "prices": ("{system} --matchups 300 --runs 100", "points"),
}
OPTIONAL = {"table": "{system}", "train": "1 2 --system {system}"}
TRIED_BELOW = ("report", "verify", "app")
OF_NO_GAME = ("roll", "lab")


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.system)
def sample(request, monkeypatch, yarps):
    monkeypatch.setattr(games, "_registered", {})
    monkeypatch.setattr(games, "_registered_examples", {})
    monkeypatch.setattr(SNOWBALLS.book, "rules", {})
    games.register(SNOWBALLS, examples=EXAMPLES)
    Path("fight.toml").write_text(ys.load(request.param.scenario(rules={"grit": True}, **GRIT)).to_toml())
    return request.param


def run(yarps, sample, command, arguments):
    return yarps(command, *shlex.split(arguments.format(**vars(sample))))


def test_no_command_is_left_out():
    assert set(typer.main.get_command(app).commands) == {*COMMANDS, *OPTIONAL, *TRIED_BELOW, *OF_NO_GAME}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_answers(yarps, sample, command):
    if (sample.system, command) == ("eldritch", "prices"):
        pytest.skip("it is slow, and tests/questions/test_prices.py runs it")
    arguments, words = COMMANDS[command]
    ran = run(yarps, sample, command, arguments)
    assert (ran.code, ran.err) == (0, "")
    assert words.format(**vars(sample)) in ran.out


@pytest.mark.parametrize("command", OPTIONAL)
def test_a_command_answers_or_says_that_the_game_has_no_such_thing(yarps, sample, command):
    ran = run(yarps, sample, command, OPTIONAL[command])
    assert ran.code == 0 or "this game has no" in ran.err


def test_a_report_with_a_trait_of_its_own_verifies_without_its_files(yarps, sample):
    sections = '[sections.a]\ncommand = "compare"\nscenario = "fight.toml"\nvariants = ["off"]\ncharts = []\nruns = 300'
    Path("study.toml").write_text(f'title = "Grit"\n[variants.off]\nrules.grit = false\n{sections}')
    assert yarps("report", "study.toml", "-o", "report.html").code == 0
    Path("fight.toml").unlink()
    assert yarps("verify", "report.html").code == 0


def test_encounters_are_made_up_from_a_roster_for_a_party_without_foes(sample):
    rows = {"Foe": sample.foe | {"tags": "yard"}, "Rival": sample.hero | {"tags": "yard"}}
    party = {"system": sample.system, "party": sample.scenario()["party"], "bestiary": rows}
    found = ys.suggest(party, "defeat>=30%", tag="yard", runs=300, workers=1).suggestions
    assert found
    assert all(ys.fight(party, set=one.changes, runs=300).defeat.low >= 0.3 for one in found)


def test_a_rosters_creatures_are_rated_and_the_sum_is_tested(sample):
    rows = {"Foe": sample.foe, "Rival": sample.hero}
    heroes = {"Hero": sample.hero | {"count": 5}}
    found = ys.rate({"system": sample.system, "party": heroes, "bestiary": rows}, mixes=8, runs=200, workers=1)
    assert [one.name for one in found.ratings if one.rating] == ["Foe", "Rival"]
    assert found.budgets[0]["overwhelming"] == 100 and found.accuracy.within_one.value > 0.5


def test_a_fight_in_progress_is_played_on_and_can_be_run(sample):
    table = sample.scenario(now={"round": 2, "foes": {"Foe 2": {"dead": True}}})
    assert ys.fight(table, runs=500).any_down.value < ys.fight(sample.scenario(), runs=500).any_down.value
    reply = {"state": Draft(table).to_json(), "view": {"tab": "run"}}
    for move in ({"move": "roll_the_rest"}, {"move": "toggle", "who": ["party", "Hero 1"], "label": "Dead"}):
        reply = page.act({"state": reply["state"], "view": reply["view"], "action": {"do": "run", "at": [], **move}})
    assert "Round 2" in reply["html"] and Draft.from_json(reply["state"]).table["now"]["party"]["Hero 1"]["dead"]
    assert "to win from here" in json.dumps(page.answer(reply["state"], reply["jobs"][0]))


def test_the_page_shows_it_and_answers(sample):
    state = Draft(tomllib.loads(Path("fight.toml").read_text())).to_json()
    reply = page.act({"state": state, "view": {}, "action": {"do": "show"}})
    assert "Hero" in reply["html"]
    assert "wins" in json.dumps(page.answer(reply["state"], reply["jobs"][0]))


@pytest.mark.parametrize("keys", [{}, {"surprised": "party", "rules": {"grit": True}, **GRIT}])
def test_exact_agrees_with_simulated(sample, keys):
    scenario, runs = sample.scenario(heroes=1, **keys), 20_000
    exact, simulated = ys.fight(scenario, exact=True), ys.fight(scenario, runs=runs)
    assert 0.02 < exact.outcomes["party"].value < 0.98
    for name in ("party", "any_down", "any_death"):
        assert simulated.measure(name).value == pytest.approx(exact.measure(name).value, abs=2 / math.sqrt(runs))
    assert simulated.rounds.mean.value == pytest.approx(exact.rounds.mean.value, rel=0.03)


@pytest.mark.parametrize("foes", [3, 20])
def test_narrow_integers_agree_with_wide(sample, foes, monkeypatch):
    scenario = ys.load(sample.scenario(foes=foes, rules={"grit": True, sample.house_rule: True}, **GRIT))
    scenario = scenario.set({"party.Hero": sample.huge})
    narrow = ys.fight(scenario, runs=200).tally
    monkeypatch.setattr(slots, "NARROWEST", np.dtype(np.int64))
    programs.forget_programs()
    try:
        assert ys.fight(scenario, runs=200).tally == narrow
    finally:
        programs.forget_programs()


def test_a_series_with_a_hazard_carries_its_wounds(sample):
    fight, pit = {"foes": sample.scenario()["foes"]}, {"hazard": sample.hazard | {"damage": 3}}
    party = {key: value for key, value in sample.scenario().items() if key != "foes"}
    alone, after = (
        ys.fight(party | {"encounters": encounters}, runs=2000).outcomes["party"]
        for encounters in ({"Fight": fight}, {"Pit": pit, "Fight": fight})
    )
    assert after.low > 0 and after.high < alone.low


def test_a_hook_in_python_plays_as_the_same_trait_does(sample):
    trait = {"traits": {"keen": {"attack": f"{sample.hook} += me.in_party"}}}
    as_data = ys.fight(sample.scenario(rules={"keen": True}, **trait), runs=500)
    ys.house_rule(sample.system, sample.hook, name="keen")(HOOKS[sample.hook])
    assert ys.fight(sample.scenario(rules={"keen": True}), runs=500).outcomes == as_data.outcomes
    assert ys.fight(sample.scenario(), runs=500).outcomes != as_data.outcomes


def test_other_processes_need_not_have_registered_it(sample):
    vary = {"foes.Foe.count": "3..4"}
    alone, shared = (ys.sweep("fight.toml", vary, runs=60_000, workers=workers).rows() for workers in (1, 2))
    assert alone == shared
