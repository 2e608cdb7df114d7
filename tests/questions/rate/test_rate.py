"""`rate`: it recovers ratings that are known, tests them on mixes that it never saw, and says where a sum misleads."""

import csv
import json
from itertools import combinations_with_replacement
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from fake_sampler import fake_fights

import yarps_sim as ys
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.questions.rate import accuracy, parties
from yarps_sim.questions.rate.fit import RatingScale
from yarps_sim.questions.rate.mixes import RANKED, Bout
from yarps_sim.sampling.work import other_dice

WORTHS = {"Rat": 4, "Thug": 9, "Guard": 14, "Chief": 25, "Giant": 45}
ROWS = {name: {"attack": "D6", "hit_points": worth} for name, worth in WORTHS.items()}
HERO = {"attack": "2D6", "hit_points": 24}


def camp(rows=ROWS, heroes=4, **keys):
    return {"system": "eldritch", "party": {"Hero": HERO | {"count": heroes}}, "bestiary": rows, **keys}


def rate(scenario, **options):
    return ys.rate(scenario, **{"mixes": 40, "runs": 400, "workers": 1, **options})


def foes_of(schedule):
    return {group.name: group.count for group in schedule[0].shape.groups[FOES]}


def adding_up(monkeypatch, twist=lambda foes: 1):
    """Fights in which hit points add up, and 25 of them are a match for each hero."""

    def defeat(schedule, seed):
        total = sum(schedule[0].starts(FOES, "toughness")) * twist(foes_of(schedule))
        return 1 / (1 + (25 * schedule[0].shape.size(PARTY) / total) ** 8)

    return fake_fights(monkeypatch, defeat)


def ratings_of(found):
    return {one.name: one.rating for one in found.ratings}


def notes_of(found):
    return {one.name: one.note for one in found.ratings if one.note}


def test_it_recovers_ratings_and_budgets_that_are_known(monkeypatch):
    adding_up(monkeypatch)
    found = rate([camp(title="Four"), camp(heroes=6, title="Six")], runs=1000)
    assert ratings_of(found) == pytest.approx(WORTHS, rel=0.05) and not notes_of(found)
    four, six = found.budgets
    assert (four["party"], four["overwhelming"], six["party"]) == ("Four", 100, "Six")
    # Those are the totals at which 2%, 10% and 50% of the fights are lost.
    assert [four["hard"], four["deadly"], six["overwhelming"]] == pytest.approx([61.5, 76, 150], rel=0.05)
    assert found.accuracy.same_label.value > 0.85 and found.accuracy.within_one.value > 0.95


def test_the_sum_is_tested_on_other_mixes_and_other_dice_with_totals_spread_evenly(monkeypatch):
    fights = adding_up(monkeypatch)
    found = rate(camp())
    tested = [bout.foes for bout in found.mixes]
    fitted = [foes_of(schedule) for schedule, seed in fights.played if seed == other_dice(found.seed)]
    assert sum(len(foes) > 1 for foes in fitted) >= 15 and not any(foes in fitted for foes in tested)
    assert len({frozenset(foes.items()) for foes in tested}) == 40
    assert all(2 <= len(foes) <= 4 and sum(foes.values()) <= 16 for foes in tested)
    totals = [row["total"] for row in found.rows("mixes")]
    assert totals == pytest.approx([40 + 95 * (n + 0.5) / 40 for n in range(40)], abs=2.6)


def test_its_accuracy_is_what_a_gm_would_count_from_the_printed_numbers(monkeypatch):
    adding_up(monkeypatch, lambda foes: Random(str(sorted(foes.items()))).uniform(0.7, 1.3))
    found = rate(camp())
    figures, offs = json.loads(json.dumps(found.to_dict())), []
    ratings = {one["name"]: one["rating"] for one in figures["ratings"]}
    for bout in found.mixes:
        total = sum(ratings[name] * count for name, count in bout.foes.items())
        rank = sum(total >= figures["budgets"][0][label] for label in RANKED[1:])
        offs.append(abs(rank - RANKED.index(bout.result.danger)))
    assert all(isinstance(rating, int) for rating in ratings.values())
    assert figures["accuracy"]["same_label"]["value"] == offs.count(0) / 40 < 0.85
    assert figures["accuracy"]["within_one"]["value"] == sum(off <= 1 for off in offs) / 40


def test_a_healer_who_strengthens_others_is_named_and_those_beside_her_are_not(monkeypatch):
    adding_up(monkeypatch, lambda foes: 1.7 if "Nun" in foes and len(foes) > 1 else 1)
    nun = ROWS["Guard"] | {"abilities": "Arcanum D6 > Mystic D4", "spells": "restore"}
    notes = notes_of(rate(camp(ROWS | {"Nun": nun}), mixes=80))
    assert list(notes) == ["Nun"] and "The sum misleads" in notes["Nun"] and "It heals" in notes["Nun"]


def test_a_unique_creature_is_in_a_mix_only_once(monkeypatch):
    adding_up(monkeypatch)
    found = rate(camp(ROWS | {"Guard": ROWS["Guard"] | {"tags": "unique"}}))
    assert max(bout.foes.get("Guard", 0) for bout in found.mixes) == 1


@pytest.fixture(scope="module")
def odd_ones():
    rows = {
        "Thug": {"attack": "D6+1", "hit_points": 9},
        "Chief": {"attack": "2D6", "hit_points": 22},
        "Titan": {"attack": "6D12", "attacks": 3, "hit_points": 400},
        "Wisp": {"attack": "D6", "attack_kind": "missile", "hit_points": 5, "flies": True},
        "Moth": {"attack": "0", "hit_points": 1},
        "Blob": {"attack": "D6", "hit_points": "lots"},
    }
    return rate(camp(rows), mixes=10, runs=300)


def test_one_that_cannot_be_rated_gets_a_reason(odd_ones):
    ratings, notes = ratings_of(odd_ones), notes_of(odd_ones)
    assert [name for name, rating in ratings.items() if rating is None] == ["Wisp", "Moth", "Blob"]
    assert (
        "party cannot hurt" in notes["Wisp"]
        and "No rating: cannot hurt the party" in notes["Moth"]
        and "lots" in notes["Blob"]
    )
    assert ratings["Titan"] > 135 and "may be worth far more" in notes["Titan"]


def test_a_mix_has_the_figures_of_the_same_fight(odd_ones):
    rows = {name: creature.entry for name, creature in odd_ones.parties[0].creatures.items()}
    for bout in odd_ones.mixes[::4]:
        fight = ys.fight(camp(rows, foes={name: {"count": n} for name, n in bout.foes.items()}), runs=300)
        assert (fight.any_down.value, fight.danger) == (bout.result.any_down.value, bout.result.danger)


def test_it_has_frames_and_a_chart(odd_ones):
    assert list(odd_ones.to_frame().columns) == ["name", "rating", "note"]
    assert list(odd_ones.to_frame("budgets").columns) == ["party", *RANKED[1:]]
    assert list(odd_ones.to_frame("accuracy")["measure"]) == ["same_label", "within_one"]
    assert sum(map(len, odd_ones.chart().series.values())) == len(odd_ones.to_frame("mixes")) > 4
    assert len(odd_ones.plot().lines) == 6


def test_a_creature_that_only_one_party_can_hurt_is_rated_for_that_one(monkeypatch):
    adding_up(monkeypatch)
    rows = ROWS | {"Wisp": {"attack": "D6", "attack_kind": "missile", "hit_points": 10, "flies": True}}
    archers = camp(rows, title="Archers", party={"Archer": HERO | {"attack_kind": "missile", "count": 4}})
    found = rate([camp(rows, title="Swords"), archers], mixes=15)
    assert ratings_of(found)["Wisp"] == 10 and notes_of(found)["Wisp"].startswith("Not for Swords")
    assert {bout.party.name for bout in found.mixes if "Wisp" in bout.foes} == {"Archers"}


def test_the_story_of_a_scenario_does_not_count(monkeypatch):
    adding_up(monkeypatch)
    den = {"foes": {"Thug": {"count": 2}}, "wins": "Thug.down", "frontage": 1}
    day = camp(party={"Hero": HERO | {"count": 4, "target": "Thug 2"}}, encounters={"Den": den, "Hall": den})
    assert ratings_of(rate(day, mixes=0)) == pytest.approx(WORTHS, rel=0.1)


def test_the_heroes_of_one_party_are_no_creatures_for_another(monkeypatch):
    adding_up(monkeypatch)
    rows = ROWS | {"Ann": HERO, "Bo": HERO}
    found = rate([camp(rows, party={name: {"count": 4}}) for name in ("Ann", "Bo")], mixes=0)
    assert ratings_of(found).keys() == ROWS.keys() and [one["party"] for one in found.budgets] == [
        "Fight (1)",
        "Fight (2)",
    ]
    assert found.to_dict()["accuracy"]["same_label"] is None and "not tested" in str(found)


def write_roster():
    lines = [f'{name},D6,{worth},"{worth * 100:,}",{worth}/8,{len(name)},' for name, worth in WORTHS.items()]
    lines[1] += "7"
    Path("camp.csv").write_text("\n".join(["name,attack,hit_points,XP,Threat level,Letters,Sparse", *lines]))
    Path("camp.toml").write_text('rosters = ["camp.csv"]\ninclude = ["eldritch-party"]')


def test_a_column_is_scored_on_the_same_mixes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    adding_up(monkeypatch)
    write_roster()
    xp, level, letters, sparse = (rate("camp.toml", column=one) for one in ("xp", "threat level", "Letters", "Sparse"))
    assert xp.accuracy == letters.accuracy and xp.column.accuracy == level.column.accuracy
    assert xp.column.accuracy.same_label.value > 0.9 > 0.7 > letters.column.accuracy.same_label.value
    assert xp.to_dict()["column"]["budgets"][0]["overwhelming"] == pytest.approx(10_000, rel=0.08)
    assert sparse.column.accuracy.mixes == 0 and "no number under Sparse: Rat, Guard" in str(sparse)


@pytest.mark.parametrize("seed", range(20))
def test_no_budgets_beat_a_columns_best(seed):
    dice, numbers = Random(seed), {"Rat": 1.0}
    bouts = [
        Bout("party", {"Rat": dice.randint(1, 6)}, SimpleNamespace(danger=dice.choice([*RANKED, "stalemate"])))
        for _ in range(10)
    ]

    def right(scale):
        return accuracy.accuracy_of(scale, bouts).same_label.value

    every = (
        RatingScale(numbers, {"party": list(budgets)}) for budgets in combinations_with_replacement(range(1, 8), 4)
    )
    assert right(accuracy.at_its_best(numbers, bouts)) == max(map(right, every))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12", " 0.5", "1/4", "1e3", 7, "1.125"], [12, 0.5, 0.25, 1000, 7, 1.125]),
        (["450", "1,100", "1,200.5", "1\xa0800"], [450, 1100, 1200.5, 1800]),
        (["450", "1.100", "1.250.000", "see p. 3"], [450, 1100, 1_250_000, None]),
        (["0,5", "1,125"], [0.5, 1.125]),
        (["12.345", "7"], [12.345, 7]),
        (["", "-", "1/0", "nan", "inf", "#N/A", "2D6", "1 1/0", "9" * 400], [None] * 9),
        (["½", "1½", "2 ⅛", "1 1/2", "3¹"], [0.5, 1.5, 2.125, 1.5, None]),
    ],
)
def test_a_column_is_read_as_people_write_numbers(cells, numbers):
    assert accuracy._numbers_in(cells) == numbers


def test_the_command_writes_a_csv_and_a_report_with_a_column_verifies(yarps):
    write_roster()
    assert yarps("rate", "camp.toml", "--mixes", 0, "--runs", 100, "--workers", 1, "--csv", "out.csv").code == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file) if int(row["rating"])] == list(WORTHS)
    section = {"command": "rate", "scenario": "camp.toml", "column": "XP", "mixes": 4, "charts": []}
    section["text"] = "A giant is worth {ratings.Giant.rating}, and XP is right {column.accuracy.same_label}."
    ys.report({"runs": 100, "sections": {"a": section}}, "out.html", workers=1)
    Path("camp.csv").unlink()
    assert yarps("verify", "out.html", "--workers", 1).code == 0


@pytest.mark.parametrize(
    ("scenario", "options", "words"),
    [
        ([], {}, "from 1 to 20 scenarios"),
        ([camp(), "yarps-party"], {}, "different games"),
        (camp(party={}), {}, "has no party"),
        (camp(), {"column": "hit_point"}, "Did you mean 'hit_points'"),
        (camp(), {"column": "attack"}, "no row has a number under 'attack'"),
        (camp(), {"mixes": 5001}, "mixes"),
        (camp(), {"precision": "1%"}, "no exact form"),
        (camp({f"Rat {n}x": ROWS["Rat"] for n in range(parties.MOST_CREATURES + 1)}), {}, "past the limit of 500"),
        ([camp({f"Rat {n}x": ROWS["Rat"] for n in range(101)})] * 20, {}, "limited to 2,000"),
        ([camp(), camp({"rat": ROWS["Giant"]})], {}, "two different creatures called rat"),
        (camp({"Blob": {"attack": "D6", "hit_points": "lots"}}), {}, "no creature can be rated.*lots"),
        (camp({"Titan": {"attack": "6D12", "attacks": 3, "hit_points": 400}}), {}, "even alone"),
    ],
)
def test_a_mistake_is_named(scenario, options, words):
    with pytest.raises(ys.InputError, match=words):
        rate(scenario, **options)


def test_it_says_where_whole_numbers_are_too_coarse(monkeypatch):
    adding_up(monkeypatch)
    rows = ROWS | {"Gnat": {"attack": "D6", "hit_points": 1}}
    large, small = camp(rows, 16, title="Army"), camp(rows, 2, title="Pair")
    coarse, fine = rate([large, small], mixes=0), rate([small, large], mixes=0)
    assert ratings_of(coarse)["Gnat"] == 1 and "well under 1" in notes_of(coarse)["Gnat"]
    assert "well under" not in notes_of(coarse)["Rat"] and "coarse beside the budgets of Pair." in coarse.to_markdown()
    assert "well under" not in notes_of(fine)["Gnat"] and "coarse" not in fine.to_markdown()
