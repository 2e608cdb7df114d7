import itertools

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.variants import read_variants


@pytest.mark.parametrize(
    ("given", "name", "change"),
    [
        ("grim: rules.a=1; rules.b=x", "grim", {"rules.a": 1, "rules.b": "x"}),
        ("foes.Orc.notes=said: no", "foes.Orc.notes=said: no", {"foes.Orc.notes": "said: no"}),
        ("some/house.toml", "house", "some/house.toml"),
        ({"foes.Orc.count": 7}, "foes.Orc.count=7", {"foes.Orc.count": 7}),
        ({"surprised": "party"}, "surprised=party", {"surprised": "party"}),
        ({"foes.Orc.flees": "me.allies <= 3"}, "foes.Orc.flees=me.allies <= 3", {"foes.Orc.flees": "me.allies <= 3"}),
        ({"v1.5": "house.toml"}, "v1.5", "house.toml"),
        ({"v1.5": "rules.a=1"}, "v1.5", {"rules.a": 1}),
        ({"rules": "rules.a=1"}, "rules", {"rules.a": 1}),
        ({2: {"rules.a": 1}}, "2", {"rules.a": 1}),
    ],
)
def test_every_way_to_write_a_variant(given, name, change):
    assert read_variants(given, 5) == [(name, change)]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "is not a variant"),
        ({1: 5}, "is not a variant"),
        (["a: rules.a=1", "a: rules.a=2"], "same name"),
        (map("rules.a={}".format, itertools.count()), "from 1 to 5"),
    ],
)
def test_bad_variants(given, message):
    with pytest.raises(ys.InputError, match=message):
        read_variants(given, 5)
