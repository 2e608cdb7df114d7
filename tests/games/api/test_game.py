"""Adding a game from outside."""

import pytest

import yarps_sim as ys
from yarps_sim.dice.expression import read_dice
from yarps_sim.games.api import game as games
from yarps_sim.games.api.checker import Checker, Odds
from yarps_sim.games.yarps.game import Yarps
from yarps_sim.scenarios.paths import read_values


class Coins(Checker):
    wanted = "a number of coins, such as 3 coins"

    def understands(self, ability):
        return str(ability).endswith(" coins")

    def check(self, bench, attempt):
        (win, tie, lose), runs = bench.contest(read_dice(f"{attempt.ability[0]}D2"), read_dice(attempt.difficulty))
        return Odds(attempt.ability, {"success": win, "failure": tie + lose}, ("success",), runs)


class Tosspot(Yarps):
    name, title = "tosspot", "Tosspot"
    checker = Coins()
    ladders = (("copper", "silver", "gold"),)


@pytest.fixture(autouse=True)
def tosspot(monkeypatch, tmp_path):
    monkeypatch.setattr(games, "_registered", {})
    monkeypatch.setattr(games, "_registered_examples", {})
    (tmp_path / "brawl.toml").write_text(
        'system = "tosspot"\n[party.A]\narmour = "light"\n[foes.B]\narmour = "light"\n'
    )
    games.register(Tosspot(), examples=tmp_path)


def test_its_examples_are_listed_and_played():
    assert {"name": "brawl", "system": "tosspot", "description": ""} in ys.examples().examples
    assert ys.fight("brawl", exact=True).outcomes["party"].value == pytest.approx(0.5)


def test_its_checks_and_ranges_are_understood():
    assert ys.check("2 coins", "3").success.value == ys.check("2", "3", system="tosspot").success.value == 0.25
    assert read_values("gold..silver") == ["gold", "silver"]
    assert ys.check("Good", "Difficult").success.value == 0.7


def test_what_it_lacks_is_refused():
    with pytest.raises(ys.InputError, match="no table"):
        ys.table("tosspot")
    with pytest.raises(ys.InputError, match="no rules for training"):
        ys.train(1, 2, system="tosspot")


def test_a_bundled_game_cannot_be_replaced():
    with pytest.raises(ys.InputError, match="bundled game"):
        games.register(Yarps())
