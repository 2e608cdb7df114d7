import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

import yarps_sim as ys

ORCS, SCALE = "foes.Orc.count", "rules.hit_points_scale"


def test_a_sample_is_played_row_by_row_in_its_own_order():
    sample = qmc.scale(qmc.LatinHypercube(2, seed=1).random(5), [4, 0.9], [10, 1.1])
    frame = pd.DataFrame(sample, columns=[ORCS, SCALE]).round({ORCS: 0}).iloc[[0, 1, 2, 3, 4, 0]]
    found = ys.sweep("orcs", frame, runs=200)
    wide = found.to_frame("wide")
    assert np.array_equal(wide[[ORCS, SCALE]], frame)
    for row in (0, 3, 5):
        values = {ORCS: int(frame[ORCS].iloc[row]), SCALE: frame[SCALE].iloc[row]}
        assert wide.any_down[row] == ys.fight("orcs", set=values, runs=200).any_down.value
    chart = found.chart()
    assert (chart.x, chart.joined) == (list(frame[ORCS]), False)
    assert "heat" not in found.charts() and ORCS in repr(found)


def test_a_column_of_names_is_charted_with_each_name_once():
    found = ys.sweep("mirror", pd.DataFrame({"party.Hero.armour": ["none", "plate", "none"]}), runs=100)
    assert [label.get_text() for label in found.plot().get_xticklabels()] == ["none", "plate"]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[2, 3]]), "columns named by paths"),
        (pd.DataFrame({ORCS: []}), "a row for each cell"),
        (pd.DataFrame({ORCS: [2, None]}), "count: this column has an empty value"),
        (pd.DataFrame([[2, 3]], columns=[ORCS, ORCS.upper()]), "same path"),
        (pd.DataFrame({ORCS: [2, 3.5]}), "3.5"),
        (pd.DataFrame({ORCS: [2] * 250 + [-1, 2]}), "-1"),
        (pd.DataFrame({ORCS: np.ones(100_001)}), "limited to 100,000 cells"),
    ],
)
def test_a_bad_frame_is_refused_before_any_fight(frame, message, monkeypatch):
    monkeypatch.delattr("yarps_sim.questions.sweep.question.played")
    with pytest.raises(ys.InputError, match=message):
        ys.sweep("orcs", frame)
