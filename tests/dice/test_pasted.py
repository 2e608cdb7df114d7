"""Dice as they are pasted from Roll20."""

import random

import pytest

from yarps_sim.base.errors import InputError
from yarps_sim.dice.expression import read_dice


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("/r 2d6+1", "2d6+1"),
        ("/gmroll 1d20+5 Sword attack!", "d20+5"),
        ("/roll 1d20+5 \\ +5 for luck", "d20+5"),
        ("/r 4d6 kh", "4d6kh1"),
        ("/r Melee D8 > Axes D4", "d8+d4"),
        ("[[2d6[fire]]] + [[1d4]]", "2d6+d4"),
        ("[[ [[1d4]]+1 ]]*2", "(d4+1)*2"),
        ("2d6[fire (1d4 more]+3[STR]", "2d6+3"),
        ("[[d20 &{tracker}]]", "d20"),
        ("{[[2d6]], 7}kh1", "{2d6,7}kh1"),
        ("8d6s", "8d6"),
        ("8d6sdkh3", "8d6kh3"),
        ("4d6dl1sa", "4d6dl1"),
        ("1d20cs>19cf<2+5", "d20+5"),
        ("5d10cs10>7f1", "5d10>7f1"),
        ("4dFs", "4dF"),
        ("5d6m3>4", "5d6"),
    ],
)
def test_marks_change_no_total(pasted, plain):
    assert read_dice(pasted) == read_dice(plain)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("5d6!p>5", "penetrating"),
        ("6d6mt", "counting matches"),
        ("@{str}+d20", "attribute"),
        ("/r d20+?{Bonus|0}", "roll query"),
        ("&{template:default} {{a=[[d6]]}}", "roll template"),
        ("#attack", "macro"),
        ("$[[0]]", "reused roll"),
        ("1t[loot]", "rollable table"),
        ("2d6min2", "least or greatest face"),
        ("4d6u", "unique"),
        ("[[1d4]]d6", "computed number"),
        ("2d(4+2)", "computed number"),
        ("2d[1,2]", "faces of its own"),
        ("d6**2", "power"),
        ("d6 % 2", "remainder"),
        ("1.5*d6", "decimal"),
        ("2d6 to 3d6", "range"),
        ("{[[2d6]]}kh1", "inline roll"),
    ],
)
def test_a_known_form_is_refused_by_its_name(text, name):
    with pytest.raises(InputError, match=rf"(?s){name}.*\^"):
        read_dice(text)


@pytest.mark.parametrize(
    "text", ["/r d20 advantage", "/r d20 + STR", "/r d6 d8", "2d6 slashing", "[[2d6", "[fire]", "1[a]2", "d6[a]d4"]
)
def test_what_may_be_meant_to_count_is_never_passed_over(text):
    with pytest.raises(InputError):
        read_dice(text)


def test_an_error_points_past_the_marks():
    with pytest.raises(InputError) as refusal:
        read_dice("/r [[2d6[fire]]] + d0")
    _, line, pointer = str(refusal.value).splitlines()
    assert line[pointer.index("^") :] == "d0"


def test_random_marks_give_dice_or_our_error():
    pieces = ["/r ", "[[", "]]", "[a]", "[", "2d6", "d4", "3", "+", "s", "cs>", "m", "max(", "abs(", ",", ")", "{", "}"]
    rng, read = random.Random(1), 0
    for _ in range(3000):
        try:
            dice = read_dice("".join(rng.choices(pieces, k=rng.randint(1, 5))))
        except InputError:
            continue
        read += 1
        assert dice.tree.bounds[0] <= dice.tree.bounds[1]
    assert read > 100
