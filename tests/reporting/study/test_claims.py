"""A claim holds only where the figures show it."""

import pytest
from forgery import restamp

import yarps_sim as ys
from yarps_sim.reporting.study.claims import claims_in, holds
from yarps_sim.results.marks import Marked
from yarps_sim.results.measures import marked_differences
from yarps_sim.results.result import marked_figures
from yarps_sim.stats.estimates import Estimate, mean, proportion

FIGURES = marked_figures(
    {
        "danger": "hard",
        "focus": {"danger": "deadly"},
        "wipe": proportion(300, 1000),
        "rounds": Marked(mean(3000, 10_000, 1000), "amount"),
        "difference": marked_differences({"wipe": Estimate(0.2, 0.1, 0.3)}),
        "sure": proportion(1, None),
    }
)


@pytest.mark.parametrize("wins", range(515, 545))
def test_the_party_beats_the_foes_just_where_it_is_shown_to_win_over_half(wins):
    figures = marked_figures({"party": proportion(wins, 1000), "foes": proportion(1000 - wins, 1000)})
    assert holds("party>foes", figures) is holds("party>50%", figures)


@pytest.mark.parametrize("claim", ["wipe<5", "wipe<1", "difference.wipe<2", "difference.wipe>-2"])
def test_a_claim_that_lacks_its_percent_sign_is_refused(claim):
    with pytest.raises(ys.InputError, match="percent sign"):
        list(claims_in({"expect": claim}, FIGURES, "", is_new=True))


@pytest.mark.parametrize(
    "claim", ["wipe<50%", "wipe<0.5", "rounds<5", "sure=1", "danger<=Deadly", "danger<focus.danger"]
)
def test_a_clear_claim_is_not(claim):
    assert [own.holds for own in claims_in({"expect": claim}, FIGURES, "", is_new=True)] == [True]


def test_a_report_is_not_written_with_an_unclear_claim_but_one_that_has_it_still_opens(tmp_path):
    study, path = {"sections": {"a": {"command": "fight", "scenario": "duel", "charts": []}}}, tmp_path / "a.md"
    with pytest.raises(ys.InputError, match="could mean 5% or 500%"):
        ys.report({**study, "expect": "a.wipe<5"}, path)
    ys.report(study, path)

    def add_claim(stamp):
        stamp["version"] = "0.1.0"
        stamp["inputs"]["study.toml"] = 'expect = "a.wipe<5"\n' + stamp["inputs"]["study.toml"]

    restamp(path, add_claim)
    assert "1 claim" in ys.verify(path).document().verdict[0]


def test_a_slip_in_a_label_is_named():
    with pytest.raises(ys.InputError, match="Did you mean 'hard'"):
        holds("danger<=hrad", FIGURES)
