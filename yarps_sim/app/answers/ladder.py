"""The danger for each number of one foe."""

from contextlib import suppress

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.edits import set_value
from yarps_sim.app.views.html import render
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import get
from yarps_sim.questions.fight.result import FightResult

RUNGS = 9
SPLITS = 4  # the parts into which a gap is cut in one step


def rungs(count: int) -> list[int]:
    """The counts of a foe to try first: those around the present count, which is among them."""
    step = max(1, count // 10)
    first = count - step * min(RUNGS // 2, max(0, count - 1) // step)
    return [number for number in range(first, first + step * RUNGS, step) if 1 <= number <= limits.COMBATANTS]


def _further(labels: dict[int, str | None], count: int, direction: int) -> list[int]:
    """The next counts to try on one side of `count`, until neighbours differ in label. None marks an unplayable one."""
    last = count
    for number in sorted((one for one in labels if (one - count) * direction > 0), reverse=direction < 0):
        if labels[number] != labels[count]:
            return [last + (number - last) * part // SPLITS for part in range(1, SPLITS)]
        last = number
    if direction < 0:
        return [1 if last > 1 else 0] if labels[count] != "easy" else []
    return [min(2 * last, limits.COMBATANTS)] if labels[count] != "overwhelming" else []


def climb(draft: Draft, at: tables.TablePath, count: int, runs: int) -> dict[int, FightResult]:
    """The first rungs, and the nearest place on each side of `count` where the label changes."""
    played: dict[int, FightResult] = {}
    labels: dict[int, str | None] = {}
    wanted = first = rungs(count)
    count = max(count, 1)
    while wanted:
        scenarios = {}
        for number in wanted:
            labels[number] = None
            with suppress(InputError):  # past the limit of a fight, or without someone whom a condition names
                scenario = set_value(draft, at, ["count"], number).scenario()
                _ = scenario.schedule
                scenarios[number] = scenario
        played.update(zip(scenarios, playing.results(list(scenarios.values()), draft.dice()[0], runs), strict=True))
        labels |= {number: played[number].danger for number in scenarios}
        wanted = sorted({*_further(labels, count, -1), *_further(labels, count, 1)} - labels.keys())

    def is_shown(number: int) -> bool:
        is_edge = any(labels.get(number + step, labels[number]) != labels[number] for step in (-1, 1))
        is_last_tried = number in (min(played), max(played)) and labels[number] == labels[count]
        return number in first or is_edge or is_last_tried

    return {number: played[number] for number in sorted(played) if is_shown(number)}


def ladder(draft: Draft, at: tables.TablePath) -> str:
    written = str(get(tables.look(draft.table, at), "count", 1))
    count = int(written) if written.isdecimal() else None  # one that is rolled is on no rung
    runs = playing.runs_for(draft, playing.SETTLED if playing.is_small(draft) else playing.FOR_A_LABEL)
    rows = climb(draft, at, count or 0, runs)
    if count in rows:
        rows[count] = playing.of_the_verdict(draft)
    is_level = len({result.danger for result in rows.values()}) == 1
    name = tables.name_at(draft.table, at)
    return render("ladder.html", at=at, name=name, count=count, rows=rows.items(), runs=runs, is_level=is_level)
