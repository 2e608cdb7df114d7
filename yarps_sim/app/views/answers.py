"""The answers on the page. Each comes from the same function as its command, in one process."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from functools import lru_cache
from itertools import accumulate

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import REMEMBERED, Draft
from yarps_sim.app.drafts.edits import set_value
from yarps_sim.app.views.html import render
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, get
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.adjust.question import adjust
from yarps_sim.questions.card.question import card_html
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.question import fight
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.replay.question import replay
from yarps_sim.questions.rules.question import changed_rules_in_words
from yarps_sim.questions.shared.goals import KEPT
from yarps_sim.questions.shared.target_words import how_they_pick
from yarps_sim.results.document import Lines
from yarps_sim.results.result import footer
from yarps_sim.sampling.sampler import sample_one
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import capitalised, percent

DANGERS = [label for label in LABELS if label != "stalemate"]  # which is no step on the way from easy to deadly
SMALL, LARGE = 20, 100  # blows
RUNGS = 12
FOR_A_RUNG, FOR_A_TYPICAL_FIGHT = 5, 20  # the usual runs are divided by these
MOST_LINES = 3_000  # of a fight that is told


def _blows(draft: Draft) -> int:
    """The blows in one round of each encounter: a measure of how long the fights take to play."""
    return sum(
        group.sheet.count * max(1, group.sheet.conduct.most_blows(head_count(encounter.sides[1 - side])))
        for encounter in draft.scenario().encounters
        for side, groups in enumerate(encounter.sides)
        for group in groups
    )


def is_small(draft: Draft) -> bool:
    return _blows(draft) <= SMALL


def _runs(draft: Draft, divisor: int = 1) -> int:
    """The runs that the GM has asked for, or else a part of the usual number."""
    return draft.dice()[1] or usual_runs(draft.scenario().plan) // divisor


def looks(draft: Draft) -> list[int]:
    """The fights in each rough verdict. The full one of a long day takes a while, so it has one more before it."""
    runs = _runs(draft)
    first, *later = [2_000] if is_small(draft) else [500, 5_000]
    return [min(first, runs), *(look for look in later if look < runs)]


def is_quick(draft: Draft) -> bool:
    """Whether the first look is over so soon that the next keystroke can wait for it."""
    return _blows(draft) <= LARGE and draft.scenario().ruleset.rules.max_rounds <= 200


@lru_cache(maxsize=REMEMBERED)
def _result(scenario: Scenario, _rules: Ruleset, seed: int, runs: int | None, is_whole: bool) -> FightResult:
    """Play the fights, with a cache. The rules are part of its key, since a notebook can declare one of them again."""
    if is_whole:
        return fight(scenario, runs=runs, seed=seed, workers=1)
    with Work(runs=runs, seed=seed, workers=1) as work:
        played = sample_one(work, scenario.plan, usual_runs(scenario.plan))
    return FightResult(scenario, played.tallies, played.runs, seed)


def _played(draft: Draft, only: int | None = None) -> FightResult:
    """The whole answer of `fight`, or only so many fights, without their worst case."""
    scenario, (seed, runs) = draft.scenario(), draft.dice()
    return _result(scenario, scenario.ruleset, seed, only or runs, not only)


def without_paths(line: str) -> str:
    """Write the paths and keys in a warning or a note as plain words."""
    line = re.sub(r"\brules\.([\w.]*\w)", lambda path: path[1].replace(".", " "), line)
    return capitalised(re.sub(r"(?<=[a-z])_(?=[a-z])", " ", line).replace("`", ""))


def _notes(result: FightResult) -> Iterator[str]:
    yield from (line for block in result.document().shown if isinstance(block, Lines) for line in block.lines)
    if changed := changed_rules_in_words(result.scenario.ruleset):
        yield f"Changed rules: {changed}."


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
    """The HTML of the verdict, and of each encounter of a day. A rough look leaves out the slow parts."""
    result, is_rough = _played(draft, look), bool(look)
    warnings = fight_view.warnings(result.scenario) if is_rough else fight_view.all_warnings(result)
    slots = {
        "verdict": render(
            "verdict.html",
            result=result,
            reason=fight_view.verdict(result),
            warnings=map(without_paths, warnings),
            heroes=[(group.label, group.chances) for group in fight_view.group_risks(result) if group.side == "party"],
            lines=filter(None, [*fight_view.summary(result), *how_they_pick(result.scenario), result.worst_case]),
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


def adjustments(draft: Draft, want: str) -> str:
    seed, runs = draft.dice()
    found = adjust(draft.scenario(), f"danger={want}", runs=runs, seed=seed, workers=1)
    return render("adjust.html", found=found, want=want, kept=KEPT, percent=percent)


def card(draft: Draft) -> str:
    return render("card.html", card=card_html(_played(draft)))


def rungs(count: int) -> list[int]:
    """The counts of a foe to try: up to about twice the present count, which is among them."""
    most = min(max(8, 2 * count), limits.COMBATANTS)
    if most <= RUNGS:
        return list(range(1, most + 1))
    step = max(1, count // 10)
    near = range(count - step * (RUNGS // 2 - 1), count + step * (RUNGS // 2 + 1), step)
    return [number for number in near if 1 <= number <= most]


def ladder(draft: Draft, look: int | None, at: tables.Path) -> str:
    written = str(get(tables.look(draft.table, at), "count", 1))
    count = int(written) if written.isdecimal() else 0  # one that is rolled is on no rung
    runs, rows = look or _runs(draft, FOR_A_RUNG), []
    for number in rungs(count):
        try:
            rows.append((number, _played(set_value(draft, at, ["count"], number), runs)))
        except InputError:
            break  # past the limit of a fight
    name = tables.name_at(draft.table, at)
    return render(
        "ladder.html", at=at, name=name, count=count, rows=rows, runs=runs, is_rough=bool(look), percent=percent
    )


def story(draft: Draft, is_worst: bool) -> str:
    """The HTML of one replay: the worst of the verdict's fights, or a typical one from a smaller sample."""
    seed, _ = draft.dice()
    runs = _runs(draft) if is_worst else _runs(draft, FOR_A_TYPICAL_FIGHT)
    document = replay(draft.scenario(), worst=is_worst, runs=runs, seed=seed, workers=1).document()
    rounds = [block for block in document.shown if isinstance(block, Lines)]
    told = sum(lines <= MOST_LINES for lines in accumulate(len(block.lines) for block in rounds))
    return render("story.html", document=document, rounds=rounds[:told], untold=len(rounds) - told)


def fill(draft: Draft, slot: str, look: int | None, details: Table) -> dict[str, str]:
    with redirect_stderr(io.StringIO()):  # the page shows its own progress
        if slot == "verdict":
            return verdict(draft, look)
        if slot == "ladder":
            return {slot: ladder(draft, look, **details)}
        others: dict[str, Callable[..., str]] = {"adjust": adjustments, "story": story, "card": card}
        return {slot: others[slot](draft, **details)}
