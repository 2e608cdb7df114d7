import pytest

from yarps_sim.dice.exploding import exploding
from yarps_sim.dice.expression import read_dice


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2D6+1", "2D6!+1"),
        ("d12 + d10 - 1", "d12!+d10!-1"),
        ("D6!+D8!!+D4!>3+D10", "D6!+D8!!+D4!>3+D10!!"),
        ("d1+4dF+d%", "d1+4dF+d100!"),
        ("4d6kh3", "4d6!!kh3"),
        ("4d6d1", "4d6!!d1"),
        ("{2d6+d8}k2", "{2d6!!+d8!!}k2"),
        ("5d6 >4", "5d6!!6>4"),
        ("2d6ro1", "2d6!ro1"),
        ("max(d6, round(d8/2))xd4", "max(d6!, round(d8!/2))*d4!"),
        ("Melee D8 > Long sword D4 + 2", "D8!+D4!+2"),
        ("/r 2d6[fire d4]+1 for the orc", "2d6!+1"),
    ],
)
def test_every_die_explodes_once_over(written, meant):
    assert read_dice(exploding(written)) == read_dice(meant)
    assert exploding(exploding(written)) == exploding(written)
