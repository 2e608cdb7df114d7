import pytest
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys

HERO = next(iter(HEROES.values()))
NINE = eldritch({f"Hero of the North {n}": HERO for n in range(9)}, {"Giant": {"attack": "9D6", "hit_points": 250}})
UNPLAYED = eldritch(
    {f"Hero {n}": {"abilities": ["Melee D8", "Prowess D8"], "weapon": "axe"} for n in "ABCDE"},
    {f"Orc {n}": ORC for n in "ABCDE"},
) | {"rules": {"armour": {"mithral": "D20"}}, "surprised": "party"}
DAY = eldritch(HEROES, {}) | {"encounters": {f"Room {n}": {"foes": {"Orc": ORC}} for n in range(14)}}
del DAY["foes"]


@pytest.mark.parametrize("scenario", ["ambush", "bandits", "coven", "long-day", "yarps-evening", NINE, UNPLAYED, DAY])
def test_it_fits_a_small_terminal_with_the_verdict_and_who_is_at_risk(yarps, tmp_path, scenario):
    (tmp_path / "fight.toml").write_text(ys.load(scenario).to_toml(), encoding="utf-8")
    lines = yarps("fight", "fight.toml", "--runs", 300).out.splitlines()
    assert len(lines) <= 23 and max(map(len, lines)) <= 80
    result, text = ys.fight(scenario, runs=300), " ".join(" ".join(lines).split())
    assert result.danger_reason in text and result.heroes[0].group in text
    for row in result.what_if:
        assert (row.words[1:] in text) == row.is_worth_showing(result)


@pytest.mark.parametrize("rooms", [5, 8])
@pytest.mark.parametrize("party", [HEROES, UNPLAYED["party"]])
def test_a_day_lists_every_encounter_up_to_eight(yarps, tmp_path, rooms, party):
    foes = {"Orc": ORC | {"count": 3}, "Imp": {"attack": "2D8", "hit_points": 5}}
    names = [f"The Hall of Doom {letter}" for letter in "ABCDEFGH"[:rooms]]
    day = {"system": "eldritch", "party": party, "encounters": {name: {"foes": foes} for name in names}}
    (tmp_path / "day.toml").write_text(ys.load(day).to_toml(), encoding="utf-8")
    lines = yarps("fight", "day.toml", "--runs", 300).out.splitlines()
    text = " ".join(" ".join(lines).split())
    assert len(lines) <= 23 and all(name in text for name in names)
    assert all(row.words[1:] in text for row in ys.fight(day, runs=300).turns_on)


def test_the_rest_is_one_option_away(yarps):
    short, full = (yarps("fight", "coven", "--runs", 2000, *option).out for option in ([], ["--full"]))
    assert "As understood" in full and "As understood" not in short
    table = short.rpartition("─")[2]
    assert table.index("Archer") < table.index("Priest") < table.index("Gegdin")


def test_what_is_not_played_is_named_beside_the_verdict(yarps):
    changes = {"party.Hero.abilities": ["Melee D6", "Prowess D8"]}
    line = "Not played: Hero's Prowess."
    assert yarps("fight", "mirror", "--set", "party.Hero.abilities=[Melee D6, Prowess D8]").out.splitlines()[1] == line
    vary, quick = "foes.Rival.toughness=9,10", {"set": changes, "runs": 100}
    assert ys.fight("mirror", **quick).to_dict()["warnings"] == [line]
    for answer in (
        ys.compare("mirror", "foes.Rival.toughness=9", **quick),
        ys.sweep("mirror", vary, **quick),
        ys.tune("mirror", vary, "party=50%", **quick),
        ys.adjust("mirror", "defeat<=100%", **quick),
    ):
        assert line in answer.document().verdict
