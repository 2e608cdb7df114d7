import numpy as np
import pytest

import yarps_sim as ys

# YARPS 1.1, section 4.1: Trivial-2 to Impossible+2, each from Terrible to Superb.
PRINTED = """
S  S  S  CS CS CS CS
7  S  S  S  CS CS CS
5  7  S  S  S  CS CS
3  5  7  S  S  S  CS
F  3  5  7  S  S  S
F  F  3  5  7  S  S
CF F  F  3  5  7  S
CF CF F  F  3  5  7
CF CF CF F  F  3  5
CF CF CF CF F  F  3
CF CF CF CF CF F  F
"""


def test_all_77_cells_of_the_yarps_table():
    cells = ys.table("yarps").cells
    entries = [
        cell["entry"] or {0: "F", 1: "S"}.get(cell["success"].value, f"{10 * cell['success'].value:g}")
        for cell in cells
    ]
    assert entries == PRINTED.split()


@pytest.mark.parametrize(
    ("arguments", "keywords", "chance"),
    [
        (("Good", "Difficult"), {}, 0.7),
        (("good", "very-hard"), {}, 0.3),
        (("Superb", "Imposable+1"), {}, 0.3),
        (("Fair",), {"vs": "Fair"}, 0.5),
        (("Good", "Difficult"), {"modifier": 2}, 0.3),
        (("Fair", "Difficult"), {"set": {"rules.table.0": 6}}, 0.6),
        (("Fair", "Difficult"), {"set": {"rules.resolution": True}}, 2727 / 6561),
        (("D8+D4", "hard"), {}, 319 / 576),
        (("D8+D4", "2D6"), {}, 319 / 576),
        (("D6",), {"vs": "D4", "threatening": True}, 14 / 24),
        (("D6",), {"vs": "D4", "defending": True}, 18 / 24),
    ],
)
def test_exact_and_simulated(arguments, keywords, chance):
    assert ys.check(*arguments, **keywords).success.value == pytest.approx(chance)
    assert ys.check(*arguments, **keywords, runs=200_000).success.value == pytest.approx(chance, abs=0.0056)


def test_criticals_count_as_successes_and_failures():
    best, worst = ys.check("Superb", "Simple").to_dict(), ys.check("Terrible", "Hard").to_dict()
    assert (best["success"]["value"], best["critical_success"]["value"], best["results"]["success"]["value"]) == (
        1,
        1,
        0,
    )
    assert (worst["failure"]["value"], worst["critical_failure"]["value"]) == (1, 1)


def test_arrays_of_checks():
    assert ys.check(["Good", "Fair", "Superb"], "Difficult").success.tolist() == [0.7, 0.5, 1]
    assert ys.check(["D8+D4", "D4"], ["hard", "easy"]).success == pytest.approx([319 / 576, 10 / 16])
    ranks, difficulties = np.random.default_rng(0).integers(0, 7, (2, 300_000))
    exact, rolled = ys.check(ranks, difficulties).success, ys.check(ranks, difficulties, runs=1).success
    assert set(rolled) == {0, 1}
    for chance in set(exact):
        assert rolled[exact == chance].mean() == pytest.approx(chance, abs=0.015)


def test_the_eldritch_table_covers_every_chain():
    frame = ys.table("erp").to_frame()
    assert frame.chain.nunique() == 5 + 15 + 35
    assert frame.query("chain == 'D8+D4' and challenge == 'hard 2D6'").value.item() == pytest.approx(319 / 576)


def test_training():
    assert (ys.train("Good", "Great").weeks, ys.train("Good", "Great").months) == (8, 5)
    assert ys.train("Good", "Great", no_teacher=True, no_school=True).weeks == 32


def test_an_array_never_passes_off_a_simulated_chance_as_exact():
    with pytest.raises(ys.InputError, match="too large for an array"):
        ys.check(["D6", "900d1000kh450"], "hard")


@pytest.mark.parametrize(
    "arguments", [("15", "--vs", "8"), ("15", "hard"), ("5+3", "Hard"), ("4", "--vs", "D6"), ("15", "--vs", "Good")]
)
def test_bare_numbers_are_refused_with_what_is_wanted(yarps, arguments):
    ran = yarps("check", *arguments)
    assert ran.code == 2
    assert "a rank, such as Good" in ran.err
    assert "dice, such as D8+D4" in ran.err


@pytest.mark.parametrize(("ability", "vs"), [(15, 8), ([3, 15], 3), ("Good", 8), (["D6", "15"], "D4")])
def test_points_are_not_taken_for_steps_or_dice(ability, vs):
    with pytest.raises(ys.InputError, match=r"not points|bare number"):
        ys.check(ability, vs=vs)


def test_steps_are_told_as_ranks_and_dice_may_meet_a_number():
    assert ys.check(4, vs=3).verdict.startswith("Good against Fair")
    assert ys.check("D8", "7").success.value == 0.25


@pytest.mark.parametrize(
    ("scenario", "named", "written", "difficulty"),
    [
        ("evening", "Pike.Agility", "D6", "hard"),
        ("evening", "pike.bows", "D8+D6", "hard"),
        ("evening", "Mira.Bows", "D4", "easy"),
        ("evening", "Imp 2.Speed", "D4", "easy"),
        ("yarps-evening", "Jiro.Climbing", "Good", "Hard"),
        ("yarps-evening", "Jiro.Speed", "Great", "Hard"),
        ("yarps-evening", "Jiro.Honour", "Fair", "Hard"),
        ("yarps-evening", "Mira.Climbing", "Terrible", "Simple"),
    ],
)
def test_a_combatants_ability_is_read_from_the_scenario(scenario, named, written, difficulty):
    assert ys.check(named, difficulty, scenario=scenario).counts == ys.check(written, difficulty).counts


def test_both_may_be_combatants_and_the_scenario_may_be_changed():
    check = ys.check(
        "Pike.Agility", vs="Mira.Willpower", scenario="evening", set={"party.Pike.abilities.Agility": "D12"}
    )
    assert check.question == "Pike's Agility against Mira's Willpower, D12 against D10"


@pytest.mark.parametrize(
    ("ability", "given", "message"),
    [
        ("Mirra.Agility", {"scenario": "evening"}, "unknown combatant.*Mira"),
        ("Mira.Agilty", {"scenario": "evening"}, "unknown ability.*Agility"),
        ("Jiro.Climbin", {"scenario": "yarps-evening"}, "unknown attribute or skill.*Climbing"),
        ("Mira.Agility", {}, "`scenario`"),
        ("Mira.Agility", {"scenario": "evening", "system": "yarps"}, "is for Eldritch"),
    ],
)
def test_a_combatants_ability_that_cannot_be_found(ability, given, message):
    with pytest.raises(ys.InputError, match=message):
        ys.check(ability, "hard", **given)


def test_a_rank_in_place_of_a_difficulty_points_to_vs(yarps):
    ran = yarps("check", "Good", "Fair")
    assert ran.code == 2
    assert "Give an opponent with --vs" in ran.err


@pytest.mark.parametrize(
    ("difficulty", "name"),
    [(3, "Difficult"), ("very-hard", "Very Hard"), ("Hard + 4", "Impossible+2"), (-3, "Trivial-3")],
)
def test_a_difficulty_is_told_by_its_name(difficulty, name):
    assert ys.check("Good", difficulty).question.startswith(f"Good against {name} (")


def test_a_simulated_table_has_each_result_as_often_as_the_exact_one():
    changes = {"rules.die": 13}
    for exact, rolled in zip(
        *(ys.table("yarps", set=changes, runs=runs).cells for runs in (None, 20_001)), strict=True
    ):
        assert rolled["success"].value == pytest.approx(exact["success"].value, abs=0.015)
        assert all(rolled[key] == exact[key] for key in ("critical_success", "critical_failure"))
