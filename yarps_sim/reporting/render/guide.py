"""A report's appendix: the danger labels that it uses, and the rulings behind it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.rules import BASES, LABELS
from yarps_sim.questions.rules.question import rule_grids, rule_rows
from yarps_sim.reporting.study.sections import Study
from yarps_sim.results.document import Grid, Lines, Passage
from yarps_sim.results.figures import DangerRows, condition_in_words
from yarps_sim.results.result import written
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.phrases import listed

MOST_SCALES = 5  # a sweep over the levels themselves says in its own table what they are
_LABEL = re.compile(rf"\b({'|'.join(LABELS)})\b", re.IGNORECASE)


def _scale(title: str, rows: DangerRows) -> Lines:
    lines = [
        f"{label.title()}: {', or '.join(map(condition_in_words, conditions)) or 'never'}."
        for label, conditions in rows.items()
    ]
    return Lines(title, [*lines, f"{LABELS[0].title()}: none of these."])


def danger_labels(study: Study, shown: Iterable[str]) -> list[Passage]:
    """Explain the danger labels, if any of the `shown` texts uses one."""
    if not any(map(_LABEL.search, shown)):
        return []
    users: dict[str, list[str]] = {}
    scales: dict[str, DangerRows] = {}
    for section in study.sections:
        # Its own scenarios come first, and then what its variants make of them.
        changed = section.question.reads.dangers[:MOST_SCALES]
        for key, rows in {
            repr(scale): scale for scale in (*(r.rules.danger for r in section.rulesets), *changed)
        }.items():
            scales[key] = rows
            users.setdefault(key, []).append(section.title)
    title = "A fight gets the first label that fits"
    if len(scales) == 1:
        return [_scale(title, rows) for rows in scales.values()]
    return [
        _scale(f"{title}. Scale {number} of {len(scales)}, in: {'; '.join(users[key])}", rows)
        for number, (key, rows) in enumerate(scales.items(), 1)
    ]


def _is_relevant(row: Table, inputs: str) -> bool:
    """A row named "thing: kind" matters only where somebody has "things"."""
    thing, colon, _ = row["name"].partition(": ")
    return not colon or f"{thing}s" in inputs


def _kept(game: Game[Any, Any], earlier: Table) -> Iterator[str]:
    """The earlier rulings as `name = value`. Of a table, only the entries that differ from today's default."""
    for name, value in earlier.items():
        default = game.rules.model_fields[name].default
        if isinstance(value, dict) and isinstance(default, dict):
            yield from (f"{name}.{key} = {written(item)}" for key, item in value.items() if item != default.get(key))
        else:
            yield f"{name} = {written(value)}"


def _rulings(game: Game[Any, Any], rulesets: list[Ruleset], inputs: str) -> Iterator[Passage]:
    found = (row for rules in rulesets for row in rule_rows(rules))
    wanted = (row for row in found if row["kind"] in ("ruling", "fixed") or row["basis"] == "changed")
    rows = list({(row["name"], repr(row["value"])): row for row in wanted if _is_relevant(row, inputs)}.values())
    for grid in rule_grids(rows):
        if grid.rows:
            yield Grid(f"{game.title}: {grid.title.lower()}", grid.header, grid.rows, grid.text_columns)
    lines = [
        f'Basis "{basis}": {meaning}.' for basis, meaning in BASES.items() if any(row["basis"] == basis for row in rows)
    ]
    if earlier := {name: value for rules in rulesets for name, value in rules.earlier.items()}:
        values = "; ".join(sorted(_kept(game, earlier)))
        lines.append(
            f"It keeps these rulings from when it was first written, though the default has changed: {values}."
        )
    yield Lines("", [*lines, f"Not modelled: {game.not_modelled}.", f"{game.credit} This analysis is unofficial."])


def rulings_and_limits(study: Study) -> Iterator[Passage]:
    rulesets = [rules for section in study.sections for rules in section.rulesets]
    questions = [section.question for section in study.sections]
    inputs = repr(
        [(asked.arguments, [scenario.to_dict() for scenario in asked.scenarios]) for asked in questions]
    ).casefold()
    for game in dict.fromkeys(rules.game for rules in rulesets):
        yield from _rulings(game, [rules for rules in rulesets if rules.game is game], inputs)
    groups = (
        group for asked in questions for one in asked.scenarios for met in one.encounters for group in met.sides[PARTY]
    )
    if npcs := list(dict.fromkeys(group.name for group in groups if group.sheet.conduct.npc)):
        yield Lines("", [f'An npc is not counted in "someone dies", "someone is down" or a wipe: {listed(npcs)}.'])
    if study.claims:
        rows = [[claim.text, claim.found] for claim in study.claims]
        yield Grid("Claims that this report checks", ["Claim", "Found"], rows, (0, 1))
