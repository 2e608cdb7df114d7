"""A fight's course in sentences, tables and charts."""

import math

from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.questions.shared.course.measures import OF_A_MEMBER, SURE, Course
from yarps_sim.questions.shared.course.tally import BEHIND, WHOLE
from yarps_sim.results.charts import Bars, Chart, Curves
from yarps_sim.results.document import Grid, first_rows
from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE, NEITHER
from yarps_sim.results.result import Rows
from yarps_sim.stats.phrases import percent, percent_with_error

CHARTED = 0.995  # the chart ends once so many of the fights are over
MOST_CHARTED = 20
DEFINITIONS = (
    f"All but settled: from the life left on each side, whether the party wins can be told {SURE:.0%} of the time.",
    f"From behind: between rounds, its share of its full life was {100 * BEHIND // WHOLE} points or more below the "
    "other side's.",
    "Falls first: of their side. Those who fall in the same round share that fight equally.",
)


def _groups(course: Course) -> Rows:
    """A row of measures for each whole group."""
    whole = {(group.side, group.places): group for group in course.combat.shape.every_group}
    rows = []
    for row in course.member_rows():
        if group := whole.get(course.names[row["name"]]):
            rows.append({**row, "name": row["name"] if group.count == 1 else f"{row['name']} (all {group.count})"})
    return rows


def _when_settled(course: Course) -> str:
    earliest, latest = math.ceil(course.settled.low), math.ceil(course.settled.high)
    if not latest:
        return "The winner is all but settled from the start"
    if course.settled.high == course.combat.max_rounds and course.by_round()["foretold"][-1].low < SURE:
        return "These fights are too few to say when the winner is settled"
    if not earliest:
        return f"The winner is all but settled by the end of round {latest}, and perhaps from the start"
    number = str(latest) if earliest == latest else f"{earliest} to {latest}"
    return f"The winner is all but settled by the end of round {number}"


def sentences(course: Course) -> list[str]:
    return [
        f"{_when_settled(course)}.",
        f"The winner comes from behind in {percent_with_error(course.comeback)} of fights.",
    ]


def grid(course: Course, title: str = "") -> Grid:
    rows = [
        [row["name"], row["side"], *(percent_with_error(row[what]) for what in OF_A_MEMBER)] for row in _groups(course)
    ]
    return Grid(
        title, ["Combatant", "Side", "Share of their side's damage", "Falls first"], first_rows(rows, 40), (0, 1)
    )


def chart(course: Course) -> Chart:
    curves = course.by_round()
    last = next(number for number, over in enumerate(curves["over"]) if over.value >= CHARTED)
    labels = ("Party's life left", "Foes' life left", "Fights that are over", "Winner can be told")
    series = {label: figures[: last + 1] for label, figures in zip(labels, curves.values(), strict=True)}
    rounds, sure = range(last + 1), f"All but settled ({SURE:.0%})"
    title, harms = _when_settled(course), [MORE_IS_BETTER, MORE_IS_WORSE, NEITHER, NEITHER]
    return Curves(title, rounds, series, "After round", "Share", levels=[SURE], level_label=sure, harms=harms)


def members_chart(course: Course, what: str) -> Chart:
    party = [row for row in _groups(course) if row["side"] == SIDES[PARTY]]
    rows = sorted(party, key=lambda row: -row[what].value)[:MOST_CHARTED]
    name, figure = rows[0]["name"], percent(rows[0][what])
    if what == "damage_share":
        title, label = f"{name} deals {figure} of the party's damage", "Share of the party's damage"
    else:
        title, label = f"{name} is the first to fall in {figure} of fights", "First of the party to fall"
    harm = MORE_IS_BETTER if what == "damage_share" else MORE_IS_WORSE
    series = {"": [row[what].value for row in rows]}
    return Bars(title, [row["name"] for row in rows], series, label, harms=[harm], whose="that hero")
