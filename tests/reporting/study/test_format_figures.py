import pytest

import yarps_sim as ys
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import estimates
from yarps_sim.results.marks import Marked, Storage, detail
from yarps_sim.results.measures import marked_differences
from yarps_sim.results.result import marked_figures
from yarps_sim.stats.estimates import Estimate

HALF = Estimate.exact(0.5)
FIGURES = marked_figures(
    {
        "roll": {"mean": 50_137.7, "sd": 2.95804},
        "rounds": {"party": HALF, "difference": marked_differences({"party": HALF, "rounds": HALF})},
        "gain": {"worth": HALF, "rounds": Marked({"mean": HALF}, "amount")},
        "nested": Marked({"outer": HALF, "inner": Marked(HALF, "change"), "hidden": detail(HALF)}, "per cent"),
    }
)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("roll.mean", "50,138"),
        ("roll.sd", "2.958"),
        ("rounds.party", "50.0%"),
        ("rounds.difference.party", "+50.00 percentage points"),
        ("rounds.difference.rounds", "+0.50 rounds"),
        ("gain.worth", "50.0%"),
        ("gain.rounds", "0.50"),
        ("gain.rounds.mean", "0.50"),
        ("nested.outer", "+50.00 per cent"),
        ("nested.inner", "+0.50"),
        ("nested.hidden", "+50.00 per cent"),
    ],
)
def test_a_figure_is_told_in_the_unit_that_it_is_marked_with_whatever_it_is_called(path, text):
    assert told(FIGURES, path) == text


SHARE, AMOUNT, POINTS = ((unit, Storage.STORED, False) for unit in ("share", "amount", "percentage points"))
DETAIL, CHOSEN = ("share", Storage.DETAIL, False), ("share", Storage.STORED, True)


@pytest.mark.parametrize(
    ("command", "arguments", "marks"),
    [
        (
            "fight",
            ["ambush"],
            {"defeat": SHARE, "rounds.mean": AMOUNT, "outcomes.foes": DETAIL, "focus.defeat": CHOSEN},
        ),
        ("records", ["duel"], {"settled": AMOUNT, "combatants.Ronin.falls_first": DETAIL}),
        (
            "compare",
            ["duel", {"two": {"foes.Ronin.count": 2}}],
            {
                "variants.two.difference.rounds": ("rounds", Storage.STORED, False),
                "variants.two.difference.wipe": POINTS,
            },
        ),
        ("tune", ["duel", "foes.Ronin.count=1..3", "rounds<=50"], {"result.defeat": CHOSEN, "values.3.rounds": AMOUNT}),
        ("playtest", ["yarps", {"tough": {"rules.hits_to_down": 2}}, None, 15], {"variants.tough.gain": POINTS}),
        ("weights", ["duel"], {"baseline.defeat": SHARE}),
    ],
)
def test_answers_mark_their_estimates(command, arguments, marks):
    result = getattr(ys, command)(*arguments, runs=300, workers=1)
    figures = marked_figures(result)
    found = dict(estimates(figures))
    assert figures == result.to_dict() and result.is_simulated
    assert {path: (found[path].unit, found[path].storage, found[path].chosen) for path in marks} == marks
    assert [path for path, one in found.items() if one.unit == "share" and not 0 <= one.estimate.value <= 1] == []


def test_the_method_is_not_read_from_a_footer():
    traits = {"simulated": {"attack": "threat += 1"}}
    solved = ys.fight({"include": ["mirror"], "traits": traits, "rules": {"simulated": True}}, exact=True)
    assert "simulated" in solved.footer and not solved.is_simulated
    assert ys.replay("duel", run=0).is_simulated and ys.roll("d6", runs=10).is_simulated
