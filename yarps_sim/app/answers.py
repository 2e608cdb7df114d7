"""The answers on the page. Each comes from the same function as its command, in one process."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from itertools import accumulate

from yarps_sim.app import tables
from yarps_sim.app.draft import Draft
from yarps_sim.app.edits import set_value
from yarps_sim.app.html import render
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.questions import fight_view
from yarps_sim.questions.adjust import adjust
from yarps_sim.questions.card import card_html
from yarps_sim.questions.fight import fight
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.goals import KEPT
from yarps_sim.questions.playing import play_one
from yarps_sim.questions.replay import replay
from yarps_sim.results.document import Lines
from yarps_sim.results.result import footer
from yarps_sim.running.work import Work, usual_runs
from yarps_sim.scenarios.combats import most_blows
from yarps_sim.scenarios.encounters import head_count
from yarps_sim.stats.phrases import capitalised, listed, percent

DANGERS = ("easy", "moderate", "hard", "deadly", "overwhelming")
SMALL, LARGE = 20, 100  # blows
RUNGS = 12
MOST_LINES = 3_000  # of a fight that is told


def _blows(draft: Draft) -> int:
    """In one round of each encounter: a measure of how long the fights take to play."""
    return sum(
        group.sheet.count * max(1, most_blows(group.sheet.conduct, head_count(encounter.sides[1 - side])))
        for encounter in draft.scenario().encounters
        for side, groups in enumerate(encounter.sides)
        for group in groups
    )


def looks(draft: Draft) -> list[int]:
    """The fights in each rough verdict. The full one of a long day takes a while, so it has one more before it."""
    runs = draft.dice()[1] or usual_runs(draft.scenario().plan)
    first, *later = [2_000] if _blows(draft) <= SMALL else [500, 5_000]
    return [min(first, runs), *(look for look in later if look < runs)]


def is_quick(draft: Draft) -> bool:
    """Whether the first look is over so soon that the next keystroke can wait for it."""
    return _blows(draft) <= LARGE and draft.scenario().ruleset.rules.max_rounds <= 200


def _played(draft: Draft, runs: int) -> FightResult:
    scenario, (seed, _) = draft.scenario(), draft.dice()
    with Work(runs=runs, seed=seed, workers=1) as work:
        return FightResult(scenario, *play_one(work, scenario), seed)


def _refined(draft: Draft) -> FightResult:
    seed, runs = draft.dice()
    return fight(draft.scenario(), runs=runs, seed=seed, workers=1)


def without_paths(line: str) -> str:
    """The command line names a rule by its path, and a key as it is typed."""
    line = re.sub(r"\brules\.([\w.]*\w)", lambda path: path[1].replace(".", " "), line)
    return capitalised(re.sub(r"(?<=[a-z])_(?=[a-z])", " ", line).replace("`", ""))


def _notes(result: FightResult) -> Iterator[str]:
    yield from (line for block in result.document().shown if isinstance(block, Lines) for line in block.lines)
    if changed := [" ".join(path) for path in result.scenario.ruleset.changes]:
        yield f"Changed rules: {listed(changed)}."


def _worn(part: FightResult) -> list[Table]:
    """What each hero has left of his life on reaching a later encounter, and of anything else that has been spent."""
    rows = part.start_rows() if part.index and part.runs != 0 else []
    life = [row | {"label": row["combatant"]} for row in rows if row["stat"] == part.scenario.game.life]
    spent = [
        row | {"label": f"{row['combatant']}'s {row['stat'].replace('_', ' ')}"}
        for row in rows
        if row["stat"] != part.scenario.game.life and row["mean"] < 0.99 * row["full"]
    ]
    return life + spent


def verdict(draft: Draft, look: int | None) -> dict[str, str]:
    """It also fills the slot of each encounter of a day. A first look leaves out what takes longer to find."""
    result, is_rough = _played(draft, look) if look else _refined(draft), bool(look)
    warnings = fight_view.warnings(result.scenario) if is_rough else fight_view.all_warnings(result)
    slots = {
        "verdict": render(
            "verdict.html",
            result=result,
            reason=fight_view.verdict(result),
            warnings=map(without_paths, warnings),
            heroes=[(name, chances) for name, side, chances in fight_view.group_risks(result) if side == "party"],
            lines=filter(None, [*fight_view.summary(result), result.worst_case]),
            notes=[] if is_rough else list(map(without_paths, _notes(result))),
            is_rough=is_rough,
            source=footer(result.runs, result.seed),
            percent=percent,
            dangers=DANGERS,
        )
    }
    life = fight_view.life_name(result.scenario.game)
    for number, part in enumerate(result.encounters):
        slots[f"verdict-{number}"] = render(
            "encounter.html", part=part, reached=result.reached(part), worn=_worn(part), life=life, percent=percent
        )
    return slots


def changes(draft: Draft, want: str) -> str:
    seed, runs = draft.dice()
    found = adjust(draft.scenario(), f"danger={want}", runs=runs, seed=seed, workers=1)
    return render("adjust.html", found=found, want=want, kept=KEPT)


def card(draft: Draft) -> str:
    return render("card.html", card=card_html(_refined(draft)))


def rungs(count: int) -> list[int]:
    """From one to about twice the present number, which is among them."""
    most = min(max(8, 2 * count), limits.COMBATANTS)
    if most <= RUNGS:
        return list(range(1, most + 1))
    step = max(1, count // 10)
    near = range(count - step * (RUNGS // 2 - 1), count + step * (RUNGS // 2 + 1), step)
    return [number for number in near if 1 <= number <= most]


def ladder(draft: Draft, at: tables.Path) -> str:
    now = str(tables.look(draft.table, [*at, "count"]))
    count = int(now) if now.isdecimal() else 1 if now == "None" else 0
    runs, rows = draft.dice()[1] or usual_runs(draft.scenario().plan) // 5, []
    for number in rungs(count):
        try:
            rows.append((number, _played(set_value(draft, at, ["count"], number), runs)))
        except InputError:
            break  # past the limit of a fight
    name = tables.names_along(draft.table, at)[-1]
    return render("ladder.html", at=at, name=name, count=count, rows=rows, runs=runs, percent=percent)


def story(draft: Draft, is_worst: bool) -> str:
    seed, runs = draft.dice()
    document = replay(draft.scenario(), worst=is_worst, runs=runs, seed=seed, workers=1).document()
    rounds = [block for block in document.shown if isinstance(block, Lines)]
    told = sum(lines <= MOST_LINES for lines in accumulate(len(own.lines) for own in rounds))
    return render("story.html", document=document, rounds=rounds[:told], untold=len(rounds) - told)


def fill(draft: Draft, slot: str, look: int | None, details: Table) -> dict[str, str]:
    others: dict[str, Callable[..., str]] = {"adjust": changes, "ladder": ladder, "story": story, "card": card}
    with redirect_stderr(io.StringIO()):  # the page shows its own progress
        return verdict(draft, look) if slot == "verdict" else {slot: others[slot](draft, **details)}
