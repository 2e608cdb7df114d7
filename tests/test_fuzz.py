"""Damaged scenarios, rosters, studies and reports get an answer or our own error. FUZZ=20 tries 20 times as many."""

import copy
import datetime
import os
import random
from contextlib import suppress

import generate
import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called

SEEDS = range(4 * int(os.environ.get("FUZZ", 1)))
ODD = [
    *(0, 1, -1, 3, 127, 10**7, 10**40, 0.5, float("nan"), float("inf"), True, False, datetime.date(2027, 1, 2)),
    *(
        "",
        " ",
        "x",
        "*",
        "none",
        "all",
        "D6",
        "d1000!",
        "-D4",
        "Good",
        "Melee D8 > Axes",
        "2..3",
        "a=b",
        "{",
        "{x}",
        "\0",
        "é$\\",
        "²",
    ),
    *(
        [],
        [1],
        ["x"],
        [[]],
        [{}],
        [{"effect": "harm"}],
        {},
        {"x": 1},
        {"count": 2},
        {"": {}},
        {"Melee": "D8"},
        {"*": 1},
    ),
]
STUDY = {
    "title": "T",
    "runs": 20,
    "seed": 2,
    "text": "{a.wipe}",
    "set": {"rules": {"max_rounds": 5}},
    "rules": [{"rules": {"max_rounds": 4}}],
    "variants": {"v": {"rules": {"die": 12}}},
    "scenarios": {"s": {"include": ["duel"]}},
    "sections": {
        "a": {"command": "fight", "scenario": "s", "expect": ["wipe>=0", "danger>=easy"], "readings": False},
        "b": {"command": "compare", "scenario": ["duel"], "variants": ["v", "foes.Ronin.count=2"]},
        "c": {
            "command": "tune",
            "scenario": "duel",
            "vary": {"foes.Ronin.count": [1, 2]},
            "goal": "defeat<=90%",
            "text": "{value}",
        },
        "d": {"command": "sweep", "scenario": "duel", "vary": "foes.Ronin.count=1..2"},
        "e": {"command": "check", "ability": "Good", "difficulty": "Hard", "modifier": 1},
        "f": {"command": "roll", "expression": "d6", "vs": "d4"},
        "g": {"command": "builds", "system": "yarps", "budget": 2, "keep": {"weapon": "spear"}, "against": "duel"},
        "h": {"command": "train", "start": "Good", "goal": "Great"},
        "i": {"command": "replay", "scenario": "duel", "run": 1},
    },
}


def spots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from spots(node[key])


def damaged(rng, table, keys=()):
    table = copy.deepcopy(table)
    node, key = rng.choice(list(spots(table)))
    roll = rng.random()
    if roll < 0.15:
        del node[key]
    elif roll < 0.5 and isinstance(node, dict):
        node[rng.choice([*keys, "", "*", "x.y"])] = copy.deepcopy(rng.choice([*ODD, node[key]]))
    else:
        node[key] = copy.deepcopy(rng.choice(ODD))
    return table


def mangled(rng, data):
    at = rng.randrange(len(data))
    return (
        data[:at]
        + rng.choice([b"", b'"', b",", b";", b"\n", b"\0", b"\xff", b"[", b"=", b".", b"9" * 30, b"}"])
        + data[at + rng.choice([0, 1, 9]) :]
    )


def answers(action, *arguments, **keywords):
    with suppress(ys.InputError, ys.RunError):
        result = action(*arguments, **keywords)
        return bool(str(result) and result.to_dict())
    return False


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", SEEDS)
def test_scenarios_and_paths(system, seed):
    rng, game, answered = random.Random(seed), game_called(system), 0
    table = generate.scenario(seed, system)
    table["rules"]["max_rounds"] = 2
    keys = [
        *game.entry.model_fields,
        *game.rules.model_fields,
        *table,
        "from",
        "rest",
        "include",
        "rosters",
        "bestiary",
        "title",
    ]
    paths = [
        *(f"rules.{key}" for key in game.rules.model_fields),
        *(f"party.A.{key}" for key in game.entry.model_fields),
        "foes.*",
        "foes",
        "retreat",
    ]
    for _ in range(60):
        answered += answers(ys.fight, damaged(rng, table, keys), runs=2)
        path = rng.choice(paths) + rng.choice(["", "", ".x", ".1", ".*", ".Speed", ".1.cost", ".unarmed", ".melee"])
        answered += answers(ys.fight, table, set={path: rng.choice(ODD)}, runs=2)
    assert 0 < answered < 120


STAGING = [
    *("wins", "loses", "frontage", "surprised", "surprise_check", "avoid_check", "foes.X.arrives", "foes.X.npc"),
    *(f"{test}_check.{key}" for test in ("avoid", "surprise") for key in ("check", "against", "who")),
    *("party", "party.A", "party.Wen", "party.New", "rules", "rules.darkness", "rules.max_rounds", "rules.danger"),
    *(f"party.{name}.{key}" for name in ("A", "Wen") for key in ("count", "npc", "arrives", "guards", "conjured")),
    *(f"party.A.{key}" for key in ("armour", "weapon", "attacks", "spells", "traits", "target", "line", "flees")),
    *("party.Wen.from", "foes.X.count"),
]
ODD_STAGING = [
    *("me.down", "Wen", "Nobody.down", "round >", "round >= 999", "1 // 0", "1 // (round - 1)", "X.down = 1", "flee()"),
    *("enemy.down", "weakest_ally.down", "other.down", "side.x", "has('x')", "roll(me.allies)", "roll(X.allies) > 1"),
    *("damage", "who(1).down", "X.allies", "X.can_be_summoned", "tagged('x')", "X.has('stunned')", "turn_ended"),
    *("D4-9", "D4*9999", "101%", "-1%", "0%", "1e-9", "nan%", "each", "best", "A", "X", {"who": "A"}, {"npc": False}),
]


def staged(system):
    """A single fight, and a day with it as its second encounter, that use every key of STAGING."""
    fighter = {"weapon": "sword"} if system == "yarps" else {"attack": "D6", "hit_points": 6}
    test = {"check": "Health", "against": "Hard"} if system == "yarps" else {"check": "Endurance", "against": "D6"}
    fight = {"foes": {"X": fighter}, "wins": "round >= 2", "loses": "Wen.down", "frontage": 1, "surprised": "foes"}
    fight |= {"surprise_check": test, "avoid_check": dict(test)}
    table = {"system": system, "rules": {"max_rounds": 2}}
    wen = {"Wen": {"npc": True, "hits_to_down" if system == "yarps" else "hit_points": 3}}
    encounters = {"One": {"foes": {"X": fighter}}, "Two": fight | {"party": {"A": {}} | wen, "rules": {}}}
    party = {"A": dict(fighter), "B": dict(fighter)}
    return table | fight | {"party": party | wen}, table | {"party": party, "encounters": encounters}


def written(table, path, value):
    table = node = copy.deepcopy(table)
    *parents, key = path.split(".")
    for parent in parents:
        node = node[parent]
    node[key] = copy.deepcopy(value)
    return table


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_objectives_checks_arrivals_and_guests(system, seed):
    rng, (single, day), answered = random.Random(seed), staged(system), []
    assert answers(ys.fight, single, runs=2)
    assert answers(ys.fight, day, runs=2)
    for key in STAGING:
        for table, path in ((single, key), (day, f"encounters.Two.{key}")):
            value = rng.choice(rng.choice([ODD, ODD_STAGING]))
            answered.append(answers(ys.fight, written(table, path, value), runs=2))
            answered.append(answers(ys.sheet, table, set={path: rng.choice(ODD + ODD_STAGING)}))
    assert 0 < sum(answered) < len(answered)


@pytest.mark.parametrize("seed", SEEDS)
def test_files(seed, tmp_path):
    rng, answered = random.Random(seed), 0
    for _ in range(60):
        (tmp_path / "a.toml").write_bytes(mangled(rng, ys.examples("coven").encode()))
        (tmp_path / "a.csv").write_bytes(mangled(rng, ys.examples("eldritch-bestiary").encode()))
        answered += answers(ys.sheet, tmp_path / "a.toml")
        answered += answers(
            ys.sheet, {"system": "erp", "rosters": [str(tmp_path / "a.csv")], "foes": {"Orc": {}, "Troll": {}}}
        )
    assert 0 < answered < 120


@pytest.mark.parametrize("seed", SEEDS)
def test_studies_and_reports(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "out.md"
    study = {**STUDY, "sections": {name: {**section, "charts": []} for name, section in STUDY["sections"].items()}}
    for _ in range(20):
        answers(
            ys.report,
            damaged(rng, study, ["exact", "precision", "for", "vs", "text", "expect", "set", "rules"]),
            path,
            force=True,
        )
    assert answers(ys.report, study, path, force=True)
    whole = path.read_bytes()
    for _ in range(10):
        path.write_bytes(changed := mangled(rng, whole))
        with suppress(ys.InputError):
            seen, original = (data.partition(b"<!--")[0].split() for data in (changed, whole))
            assert not ys.verify(path).verified or seen == original


BRANCHING = [
    *("goes_on", "only_if", "route", "surprised_if", "gains", "gains.A", "foes.X.only_if", "party.Wen.only_if"),
    *(f"gains.A.{key}" for key in ("armour", "traits", "abilities", "count", "hit_points", "hits_to_down", "target")),
    *("rest", "rest.badly_hurt", "loses", "foes.X.flees"),
]
ODD_RECALLS = [
    *(f"encounter({name}){fact}" for name in ("'One'", "'Two'", "", "A", "1, 2") for fact in (".lost", "", ".x.y")),
    *("encounter('One').passes", "encounter('One').has('x')", "roll(encounter('One').rounds)", "encounter.down"),
    *("1 // encounter('One').lost", "encounter('One', x=1).won", "who(encounter('One')).down", "encounter(*'a').won"),
]


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_days_that_branch(system, seed):
    rng, (_, day), answered = random.Random(seed), staged(system), []
    contest = {"hazard": day["encounters"]["Two"]["avoid_check"] | {"tries": 2, "needs": 1}, "route": "Low"}
    day["encounters"]["One"]["goes_on"] = True
    day["encounters"]["Two"] |= {"gains": {"A": {}}, "rest": {}, "route": "High"}
    day["encounters"]["Three"] = contest
    assert answers(ys.card, day, runs=2)
    others = ["chosen_route", *(f"encounters.Three.hazard.{key}" for key in ("tries", "needs", "damage"))]
    for path in (*(f"encounters.Two.{key}" for key in BRANCHING), *others):
        value = rng.choice(rng.choice([ODD, ODD_STAGING, ODD_RECALLS, [False, "encounter('One').won"]]))
        answered.append(answers(ys.replay, written(day, path, value), run=0))
        answered.append(answers(ys.sheet, day, set={path: rng.choice(ODD + ODD_RECALLS)}))
    assert 0 < sum(answered) < len(answered)
