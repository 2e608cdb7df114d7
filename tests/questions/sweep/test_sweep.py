import re

import numpy as np
import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.questions.sweep import question as sweep
from yarps_sim.results import terminal


def test_a_sweep_is_its_fights():
    grid = ys.sweep("orcs", {"foes.Orc.count": np.arange(6, 8), "party.Gegdin.abilities.Axes": "D4..D8"}, runs=2000)
    assert [list(cell.values.values()) for cell in grid.cells[2:4]] == [[6, "D8"], [7, "D4"]]
    for cell in grid.cells:
        assert cell.result.defeat == ys.fight("orcs", set=cell.values, runs=2000).defeat
    assert len(grid.to_frame().query("measure == 'wipe'")) == 6
    for cell in ys.sweep("orcs", "foes.Orc.count=2,7", precision="1%", workers=2).cells:
        assert cell.result.runs == ys.fight("orcs", set=cell.values, precision="1%").runs


def test_an_interrupted_sweep_keeps_its_cells_and_says_so(monkeypatch, yarps):
    real = sweep.played

    def interrupted(*arguments, **options):
        yield from list(real(*arguments, **options))[:3]
        raise KeyboardInterrupt

    monkeypatch.setattr(sweep, "played", interrupted)
    ran = yarps("sweep", "orcs", "--vary", "foes.Orc.count=1..9", "--runs", 100, "--csv", "out.csv")
    assert ran.code == 130 and "only 3 of 9 cells" in ran.out and "only 3 of 9 cells" in ran.err


def test_the_most_foes_says_where_the_range_ran_out():
    (row,) = ys.sweep("orcs", {"foes.Orc.count": range(2, 9)}).most
    assert (row["easy"], row["deadly"], row["or_more"]) == (5, 8, ["deadly"])


def test_a_wide_sweep_names_each_row_in_every_part():
    vary = {"foes.Orc.hit_points": [15, 20], "foes.Orc.count": [2, 3]}
    parts = list(terminal._tables(ys.sweep("orcs", vary, runs=100).document().shown[1], 70))
    assert len(parts) > 1 and all([str(c.header) for c in part.columns[:2]] == list(vary) for part in parts)


def test_the_headline_is_about_what_moves():
    pools = dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
    party = {
        "Page": {"attack": "0", "toughness": 1, "death_margin": 99, **pools},
        "Giant": {"attack": "9", "hit_points": 99},
    }
    table = eldritch(party, {"Archer": {"attack": "1", "hit_points": 1, "phase": "D12"}})
    swept = ys.sweep(table, "foes.Archer.count=1..4", runs=4000)
    pattern = r"Someone goes down (4[6-9]|5[0-3])\.\d% of the time with Archer ×1, and .* with Archer ×4"
    assert re.match(pattern, swept.document().verdict[0]) and re.match(pattern, swept.chart().title)
    assert swept.chart().x_label == "Archer: how many"


def test_a_grid_claims_neither_certainty_nor_counts_that_were_not_tried():
    vary = {"foes.Orc.hit_points": [1, 2, 3, 200, 300], "foes.Orc.count": range(5, 10)}
    grid = ys.sweep("orcs", vary, runs=400, workers=1, set={"rules.max_rounds": 12})
    assert grid.chart("heat").cells[0][0] == ">99"
    assert "| 300 | under 5 |" in grid.to_markdown()


@pytest.mark.parametrize("vary", [{"foes.Orc.count": [2, 3]}, {"foes.Orc.count": range(1, 5), "distance": range(4)}])
def test_every_measure_of_a_goal_is_shown(vary):
    goals = ["Archer.down<=50%", "wipe<=5%", "rounds<=9", "foes<=9%", "unresolved<=1%"]
    grids = ys.sweep("orcs", vary, goals, runs=100, workers=1).document().shown
    headings = " ".join(f"{grid.title} {getattr(grid, 'header', '')}" for grid in grids)
    assert all(name in headings for name in ("Archer is down", "Whole party down", "Rounds", "Foes win", "Unresolved"))
