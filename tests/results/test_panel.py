import math
from dataclasses import replace

import pytest

from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE, NEITHER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.stats.estimates import Estimate

AXE = {"any_death": Estimate(0.1, 0.08, 0.12), "rounds": Estimate(-0.5, -0.6, -0.4)}
BOW = {"any_death": Estimate(-0.2, -0.3, -0.1)}
BEFORE = {"any_death": Estimate.exact(0.25), "rounds": Estimate.exact(4)}
PANEL = Panel(
    "Weapon",
    ["any_death", "rounds"],
    [
        PanelLine("Axe", AXE.get, {"weapon": "axe"}, {"Kind": "melee"}, {"Runs": "10"}),
        PanelLine("Bow", BOW.get, {"weapon": "bow"}, shown=()),
    ],
    of_changes=True,
    baseline=PanelLine("Sword", BEFORE.get),
)


def test_the_grid_has_the_levels_and_then_the_changes_each_in_its_unit():
    grid = PANEL.grid()
    assert [grid.header, *grid.rows] == [
        ["Weapon", "Kind", "Someone dies", "Rounds", "Runs"],
        ["Sword", "", "25.0%", "4.00", ""],
        ["Axe", "melee", "+10.0 ±2.0", "-0.50 ±0.10", "10"],
        ["Bow", "", "-20.0 ±10.0", "unknown", ""],
    ]
    assert list(grid.text_columns) == [0, 1]
    assert PANEL.grid(turned=True).header == ("Weapon", "Sword", "Axe", "Bow")


def test_the_rows_are_not_scaled_and_leave_out_what_is_unknown():
    assert [(row["weapon"], row["measure"], row["value"]) for row in PANEL.rows()] == [
        ("axe", "any_death", 0.1),
        ("axe", "rounds", -0.5),
        ("bow", "any_death", -0.2),
    ]
    bound = PanelLine("Club", {"rounds": Estimate(2, 2, math.inf)}.get)
    assert PANEL.with_lines([bound]).rows(name_the_measure=False) == [{"low": 2}]


def test_a_chart_names_the_largest_change_that_is_shown():
    deaths, rounds = (make() for make in PANEL.charts().values())
    assert deaths.title == "Largest change in someone dies: Axe, +10.0 ±2.0 points"
    assert [one.value for one in deaths.estimates] == [10, -20]
    assert (deaths.shown, deaths.harms) == ([True, False], [MORE_IS_WORSE] * 2)
    assert (rounds.labels, rounds.estimates, rounds.x_label) == (["Axe"], [AXE["rounds"]], "Change in rounds")
    assert replace(PANEL, lines=PANEL.lines[1:]).chart("any_death").title == "No change shown in someone dies"


@pytest.mark.parametrize(
    ("harm", "names"),
    [
        (MORE_IS_WORSE, "defeat foes wipe any_down any_death unresolved party_fled objective_failed Mira.dead"),
        (MORE_IS_BETTER, "party foes_down foes_fled objective_met"),
        (NEITHER, "rounds settled comeback first_strike Orc.damage_share Orc.falls_first"),
    ],
)
def test_each_measure_of_a_fight_knows_which_way_it_harms(harm, names):
    assert {Measure.of(name).harm for name in names.split()} == {harm}
