"""Columns that are easily misread: special abilities, and attacks under the name of an ability."""

import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called

KEYS = {"eldritch": ("attack,hit_points,phase", "D6,9,D6"), "yarps": ("hits_to_down", "2")}


@pytest.fixture
def foe(tmp_path):
    def foe(system, **cells):
        header, row = KEYS[system]
        quoted = ",".join(f'"{cell}"' for cell in cells.values())
        (tmp_path / "mine.csv").write_text(f"name,{header},{','.join(cells)}\nEel,{row},{quoted}\n")
        table = {"include": [f"{system}-party"], "rosters": [str(tmp_path / "mine.csv")], "foes": {"Eel": {}}}
        return ys.load(table).encounters[0].sides[1][0].sheet

    return foe


def traits_of(sheet):
    return {trait.name: dict(trait.settings) for trait in sheet.conduct.every_trait}


@pytest.mark.parametrize("system", KEYS)
def test_a_traits_name_is_played_as_under_traits(system, foe):
    unplayed = []
    for name in game_called(system).traits:
        sheet = foe(system, Special=name.replace("_", " ").title())
        if traits_of(sheet):
            assert traits_of(sheet) == traits_of(foe(system, traits=name))
            assert not sheet.not_played and "not played" not in " ".join(sheet.entry.assumed)
        else:
            unplayed.append(name)
    conditions = {"poisoned", "bleeds", "stunned", "paralysed", "asleep", "charmed", "frightened"}
    assert set(unplayed) - conditions == {"darkness", "summoner", "guards", "immunity"}


@pytest.mark.parametrize("system", KEYS)
def test_the_rest_is_still_named_and_the_rows_own_settings_count(system, foe):
    sheet = foe(system, Special="Cleave, Evil eye; Charge. Resists cold, riposte", traits="charge 3")
    assert traits_of(sheet) == {"cleave": {}, "charge": {"bonus": 3}}
    if system == "eldritch":
        assert sheet.not_played == ("Evil eye", "Resists cold, riposte")
    else:
        assert "The rest of what stands under Special is only a note, and is not played." in sheet.entry.assumed


@pytest.mark.parametrize(("column", "meant"), [("Ranged", "missile_attack"), ("Melee", "attack")])
def test_an_attack_under_an_ability_is_told_its_column(column, meant, foe):
    with pytest.raises(ys.InputError, match=f"call the column {meant}"):
        foe("eldritch", **{column: "D8+2"})


def test_a_die_rank_under_ranged_is_said_to_be_no_attack(foe):
    assert "call the column missile_attack" in foe("eldritch", Ranged="D8").entry.assumed[0]
    assert not foe("eldritch", Ranged="D8", missile_attack="bow").entry.assumed


def test_the_first_of_a_list_of_immunities_counts_after_a_colon(foe):
    with_colon, without = (foe("eldritch", Special=f"Immune {to} fear and poison") for to in ("to:", "to"))
    assert traits_of(with_colon) == traits_of(without) != {}
