import warnings

import matplotlib
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import yarps_sim as ys
from yarps_sim.results import fonts
from yarps_sim.results.charts import Bars, Curves, Heat, Intervals
from yarps_sim.results.drawing import BLUE, GREY, NO_FONT, PINK, RED, draw, picture
from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE, NEITHER
from yarps_sim.stats.estimates import Estimate

SAMURAI = Bars("Who falls", ["侍"], {"Down": [0.5]}, "Chance")
LONG = [f"pools_against.melee = weaponry, evade {n}" for n in range(8)]
GAPS = [Estimate(n, n - 1, n + 1) for n in range(-40, 40, 10)]


@pytest.fixture
def installed(monkeypatch):
    """The machine's font files, of which there are at first none but matplotlib's own."""
    paths = []
    own = [font for font in font_manager.fontManager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    fonts.families_for.cache_clear()
    yield paths
    fonts.families_for.cache_clear()


def font_with(letter, path):
    builder, names = FontBuilder(1000), [".notdef", "letter"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(letter): "letter"})
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "One Letter", "styleName": "Regular", "psName": "OneLetter"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def texts(ax):
    return [text for text in ax.figure.findobj(Text) if text.get_text() and text.get_visible()]


def test_an_installed_font_draws_the_letters_that_ours_lacks(installed, tmp_path):
    installed.append(font_with("侍", tmp_path / "one.ttf"))
    ax = draw(SAMURAI, "", figure=Figure())
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each box
        ax.figure.draw_without_rendering()
    assert not any(NO_FONT in text.get_text() for text in texts(ax))


def test_with_no_such_font_the_chart_says_so(installed):
    assert any(NO_FONT in text.get_text() for text in texts(draw(SAMURAI, "", figure=Figure())))


def test_a_picture_ignores_the_users_style_and_leaves_it_alone():
    plain = picture(SAMURAI, "", dpi=30)
    with matplotlib.rc_context({"font.family": "serif", "axes.facecolor": "pink", "savefig.bbox": "tight"}):
        assert picture(SAMURAI, "", dpi=30) == plain
        assert matplotlib.rcParams["axes.facecolor"] == "pink"


@pytest.mark.parametrize(
    "chart",
    [
        Intervals("A long finding, " * 8, LONG, GAPS, "Shift in party wins (points); * not shown to hold"),
        Bars("Risk", LONG, {"Down, not dead": [0.5] * 8, "Dead": [0.4] * 8}, "Chance"),
        Bars("Flow", ["Party", "Foes"], {name: [9, 7] for name in LONG[:6]}, "What it was " * 6, percent=False),
        Bars("Who is most at risk: " + "侍" * 40, ["侍" * 20], {"Down": [0.5]}, "Chance"),
        Curves("Wins", LONG, dict.fromkeys(LONG, GAPS), "Rival's armour"),
        Heat("Scores", LONG, list("ABCDEFGH"), [[1.0] * 8] * 8, "Build", "Opponent", "Row's score"),
    ],
    ids=lambda chart: type(chart).__name__,
)
def test_on_a_phone_every_label_is_whole_and_large_enough(chart, installed, tmp_path):
    installed.append(font_with("侍", tmp_path / "one.ttf"))
    ax = draw(chart, "yarps-sim · simulated, 100,000 runs, seed 1; ± is sampling error", figure=Figure(), narrow=True)
    figure = ax.figure
    figure.draw_without_rendering()
    pixels_a_point = 358 / figure.get_figwidth() / 72
    assert min(text.get_fontsize() for text in texts(ax)) * pixels_a_point > 9.9
    assert figure.get_tightbbox().x0 >= 0 and figure.get_tightbbox().x1 <= figure.get_figwidth()
    assert ax.get_position().width > 0.4
    boxes = [text.get_window_extent() for text in (*ax.get_yticklabels(), *ax.texts)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_bar_is_labelled_as_finely_as_it_is_known_and_grey_unless_shown():
    gaps = [Estimate(0.917, -4, 6), Estimate(1234, 1200, 1300), Estimate(0.256, 0.2, 0.3)]
    ax = draw(
        Intervals("Gaps", ["a", "b", "c"], gaps, "Points", shown=[False, True, False], harms=[-1] * 3),
        "",
        figure=Figure(),
    )
    assert [text.get_text() for text in ax.texts] == ["+0.9", "+1,234.0", "+0.26"]
    assert [to_hex(bar.get_facecolor()).upper() for bar in ax.patches] == [GREY, BLUE, GREY]


def legend_of(ax):
    legend = ax.get_legend()
    colours = [to_hex(handle.get_facecolor()).upper() for handle in legend.legend_handles]
    return dict(zip(colours, (text.get_text() for text in legend.get_texts()), strict=True))


def test_colour_follows_harm_and_not_sign_and_the_legend_says_so():
    more, less = Estimate(3, 2, 4), Estimate(-3, -4, -2)
    chart = Intervals("", list("abcde"), [more, less, more, less, more], "", harms=[1, 1, -1, -1, 0])
    ax = draw(chart, "", figure=Figure())
    assert [to_hex(bar.get_facecolor()).upper() for bar in ax.patches] == [RED, BLUE, BLUE, RED, PINK]
    assert legend_of(ax) == {
        BLUE: "Better for the party",
        RED: "Worse for the party",
        PINK: "Differs; neither good nor bad",
    }


def test_a_level_of_harm_is_red_as_a_bar_and_as_a_curve():
    ax = draw(Intervals("", ["a"], GAPS[-1:], "", of_changes=False, harms=[1]), "", figure=Figure())
    assert legend_of(ax) == {RED: "More is worse for the party"}
    ax = draw(Curves("", range(8), {"Deaths": GAPS, "Wins": GAPS}, "", harms=[1, -1]), "", figure=Figure())
    assert [line.get_color() for line in ax.lines] == [RED, BLUE]
    assert ax.get_legend().get_title().get_text() == "Reds are bad for the party, blues good"


def test_the_dashed_lines_have_one_entry_in_the_legend():
    ax = draw(Curves("Wins", range(8), {"Party": GAPS}, "Orcs", levels=[0.1, 0.2]), "", figure=Figure())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Party", "Goal"]


def test_an_exact_figure_has_no_idle_zeros_and_only_a_change_has_a_plus():
    chart = Intervals("Wins", ["a", "b"], [Estimate.exact(100), Estimate.exact(61.8)], "Wins (%)", of_changes=False)
    assert [text.get_text() for text in draw(chart, "", figure=Figure()).texts] == ["100", "61.8"]


def test_the_charts_of_attacks_and_checks_follow_harm_too():
    threat = ys.fight("ambush", runs=100, set={"rules.party_plans": False}).chart("threat")
    harms = dict(zip(threat.series, threat.harms, strict=True))
    assert (harms["Ogre"], harms["Gegdin"]) == (MORE_IS_WORSE, MORE_IS_BETTER)
    assert ys.fight("mirror").chart("threat").harms == [NEITHER]  # both sides share its one line
    check = ys.check("Good", "Difficult")
    ax = draw(check.chart(), "", figure=Figure())
    assert legend_of(ax) == {BLUE: "Succeeds", RED: "Fails"}
    assert sum(bar.get_width() for bar in ax.containers[0]) == pytest.approx(check.success.value)
