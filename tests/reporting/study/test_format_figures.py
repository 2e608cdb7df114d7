import pytest

from yarps_sim.reporting.study.format_figures import told


def exact(value):
    return {"value": value, "low": value, "high": value}


FIGURES = {
    "roll": {"mean": 50_137.7, "sd": 2.95804},
    "rounds": {"party": exact(0.5), "difference": {"party": exact(0.5), "rounds": exact(0.5)}},
    "gain": {"party": exact(0.5), "rounds": {"mean": exact(0.5)}, "worth": exact(0.5), "dealt": exact(3.5)},
    "prices": {
        "parts": [{"name": "duels", "fitted": exact(0.5)}],
        "explained": {"fitted": exact(0.5)},
        "Axe": {"fitted": exact(0.5)},
    },
    "tune": {"readings": {"measure": "foes.Orc.count", "each": [{"name": "ties", "shift": exact(-1)}]}},
    "fight": {"readings": {"measure": "party", "each": [{"name": "ties", "shift": exact(-1)}]}},
}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("roll.mean", "50,138"),
        ("roll.sd", "2.958"),
        ("rounds.party", "50.0%"),
        ("rounds.difference.party", "+50.00 percentage points"),
        ("rounds.difference.rounds", "+0.50 rounds"),
        ("gain.party", "50.0%"),
        ("gain.rounds", "0.50"),
        ("gain.rounds.mean", "0.50"),
        ("gain.worth", "0.50"),
        ("gain.dealt", "3.50"),
        ("prices.explained.fitted", "50.0%"),
        ("prices.parts.duels.fitted", "50.0%"),
        ("prices.Axe.fitted", "0.50"),
        ("tune.readings.ties.shift", "-1.00"),
        ("fight.readings.ties.shift", "-100.00 percentage points"),
    ],
)
def test_a_figure_is_told_in_its_own_unit_whatever_its_section_is_called(path, text):
    assert told(FIGURES, path) == text
