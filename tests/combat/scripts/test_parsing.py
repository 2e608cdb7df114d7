"""A stranger's script gets an answer or our own error, and nothing else. FUZZ=20 tries 20 times as many."""

import os
import random
import re

import pytest
from generate_scripts import Writer

import yarps_sim as ys
from yarps_sim.combat.scripts.parsing import EVENTS

SEEDS = range(2 * int(os.environ.get("FUZZ", 1)))
FIGHTER = {"eldritch": {"attack": "D8", "hit_points": 9, "weaponry": 3}, "yarps": {"hits_to_down": 2}}
WORDS = """
    ( ) [ ] { } , . : ; = == := -> * ** // / % << @ ~ - not and or if else in is lambda for while del pass
    me other enemy all_enemies who A X roll min tagged has named apply strike resist amount count round
    damage threat margin pool felled initiative toughness hits_left None True ... _ __class__ 0 1e3 0.5 1j
    1000000000 99999999999999999999999 0x7f 'deflect' '' 'D6' 'D0' 'd1000!' b'x' f'{me}' 'stunned' # é ² ' *me **me
    x=1 who('A') who('') who(me) me.me () roll(amount) (1//0) round*999999999 A.has('marked')
"""
ODD = [*WORDS.split(), "\n", "\n ", "\t", "\\", "\0", "\f", "\r", "\u2028", "\ud800", "\uff4d\uff45", '"""']


def table(system, traits, **keys):
    fighter = FIGHTER[system] | {"traits": list(traits)} | keys
    sides = {"party": {"A": fighter}, "foes": {"X": fighter | {"count": 2}}}
    return {"system": system, "traits": traits, "rules": {"max_rounds": 3}, **sides}


def damaged(rng, text):
    tokens = re.findall(r"'[^']*'|\w+|\s+|.", text)
    at = rng.randrange(len(tokens))
    tokens[at : at + rng.choice([0, 1, 1, 1, 2])] = [rng.choice([rng.choice(ODD), rng.choice(ODD), rng.choice(tokens)])]
    return "".join(tokens)


def is_answered(scenario):
    try:
        return bool(ys.replay(scenario, 0).events)
    except ys.InputError as error:
        assert str(error)
        return False


@pytest.mark.parametrize("system", FIGHTER)
@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_scripts_and_conditions(system, seed):
    rng, answered = random.Random(seed), 0
    writer = Writer(rng, system, ["A", "X"])
    plain = {"settings": {"amount": "D3"}, "counters": {"count": 0}, "about": "Nothing."}
    for _ in range(25):
        event = rng.choice(EVENTS)
        traits = {"marked": plain, "odd": plain | {event: damaged(rng, writer.script(event))}}
        answered += is_answered(table(system, traits))
        answered += is_answered(table(system, {"marked": plain}, flees=damaged(rng, writer.condition())))
    assert 0 < answered < 50


@pytest.mark.parametrize(
    "script",
    [
        "open('ran', 'w')",
        "x = __import__('os').mkdir('ran')",
        "import os",
        "hurt(me, me.__class__)",
        "hurt(me, (lambda: open('ran', 'w'))())",
        "hurt(me, [open('ran', 'w') for x in (1,)])",
        "hurt(me, roll(f\"{open('ran', 'w')}\"))",
        "while 1: hurt(me, 0)",
        "def f(): f()",
        "hurt(me, 9 ** 9 ** 9)",
        "hurt(me, 1 << 999999999)",
        "hurt(me, " + "(" * 900 + "1" + ")" * 900 + ")",
        "hurt(me, " + "-" * 1900 + "1)",
        "hurt(me, 1" + "+1" * 900 + ")",
        "hurt(me, " + "9" * 1900 + ")",
        "hurt(me, 0)\n" * 200,
    ],
    ids=lambda script: script[:30],
)
def test_no_script_runs_code_or_loops(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ys.InputError, match=r"traits\.odd\.turn"):
        ys.load(table("eldritch", {"odd": {"turn": script}})).schedule  # noqa: B018
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("x = 1000000000\n" + "x *= x\n" * 100 + "hurt(me, x)", "past the limit"),
        ("x = round + 1\n" + "x *= x\n" * 100 + "hurt(me, x)", "past the limit"),
        ("me.count = (me.count + 40000) * (me.count + 2)\nif me.count < 0: flee()", "past the limit"),
        ("me.toughness += 999999999", "past the limit"),
        ("hurt(me, 5 // (round - 2))", "divides by 0"),
        ("hurt(me, 5 % me.count)", "divides by 0"),
    ],
    ids=range(6),
)
def test_a_value_never_wraps_round(script, problem):
    scenario = table("eldritch", {"odd": {"counters": {"count": 0}, "turn": script}}, hit_points=500)
    with pytest.raises(ys.InputError, match=problem):
        ys.fight(scenario, runs=3)


def test_traits_that_set_each_other_off_stop_at_the_stated_depth():
    chain = {"counters": {"count": 0}, "start": "apply(enemy, 'odd', 1)", "afflicted": "apply(other, 'odd', 1)"}
    assert is_answered(table("eldritch", {"odd": chain}))


IDLE = "x = 1\n" + "x = (x + 1) % 7\n" * 110 + "hurt(me, 0 * x)"


@pytest.mark.parametrize(
    "scripts",
    [
        {"afflicted": "apply(other, 'odd0', 1)\n" * 80, "start": "apply(enemy, 'odd0', 1)"},
        {"falls": "hurt(all_enemies, 1)\n" * 90, "ally_falls": "hurt(all_allies, 1)\n" * 90},
        {"after_defend": "strike(other)\n" * 140, "attack": IDLE, "defend": IDLE},
        {"turn": "hurt(me, 1)\n" * 160, "falls": IDLE},
    ],
    ids=range(4),
)
def test_traits_that_would_make_a_huge_program_are_refused(scripts):
    with pytest.raises(ys.InputError, match="limit"):
        ys.fight(table("eldritch", {f"odd{number}": scripts for number in range(3)}), runs=3)


def test_a_strike_at_an_ally_is_refused():
    with pytest.raises(ys.InputError, match="only an enemy"):
        ys.fight(table("eldritch", {"odd": {"ally_falls": "strike(other)"}}), runs=3)
