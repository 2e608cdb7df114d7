"""`table`: every ability against every difficulty. `train`: how long an improvement takes."""

import itertools
from typing import Unpack

import numpy as np

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.games.eldritch.abilities import DIE_RANKS
from yarps_sim.games.eldritch.sheet import chain_dice
from yarps_sim.games.yarps.ranks import DIFFICULTIES, RANKS
from yarps_sim.questions.checks import yarps_counts
from yarps_sim.questions.rolls import Roll
from yarps_sim.results.charts import Heat
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer, provenance
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.phrases import counted, percent


def _listing(
    work: Work, rules: Ruleset, cells: list[Table], runs: int | None, verdict: str, across: str, down: str
) -> Listing:
    columns, rows = (list(dict.fromkeys(cell[key] for cell in cells)) for key in (across, down))
    by_row = [cells[start : start + len(columns)] for start in range(0, len(cells), len(columns))]
    texts = [[cell.get("entry") or percent(cell["success"]) for cell in row] for row in by_row]
    grid = Grid("", [down.title(), *columns], [[name, *row] for name, row in zip(rows, texts, strict=True)])
    key = ["CS is a critical success, and CF a critical failure."] * any(cell.get("entry") for cell in cells)
    text = Document(
        f"{rules.game.title}: the chance of success",
        [f"{verdict}."],
        [grid, Lines("", key)],
        footer(runs, work.seed, rules),
    )
    short = [[cell.get("entry") or f"{100 * cell['success'].value:.0f}" for cell in row] for row in by_row]
    chart = Heat(
        verdict,
        rows,
        columns,
        [[c["success"].value for c in row] for row in by_row],
        down.title(),
        across.title(),
        "Chance of success",
        short,
    )
    tidy = [{**{k: v for k, v in cell.items() if k != "success"}, **cell["success"].to_dict()} for cell in cells]
    return Listing(text, {**provenance(runs, work.seed), "system": rules.game.name, "cells": cells}, tidy, chart)


def _yarps(work: Work, rules: Ruleset) -> Listing:
    pairs = list(itertools.product(DIFFICULTIES, RANKS))
    counts, runs = yarps_counts(work, rules, np.array([RANKS.index(rank) - DIFFICULTIES[name] for name, rank in pairs]))
    cells = []
    for (difficulty, rank), (fumbles, _, successes, criticals) in zip(pairs, counts.T.tolist(), strict=True):
        entry = "CS" if criticals == (runs or 1) else "CF" if fumbles == (runs or 1) else ""
        shares = {"critical_success": criticals / (runs or 1), "critical_failure": fumbles / (runs or 1)}
        cells.append(
            {
                "difficulty": difficulty,
                "rank": rank,
                "success": proportion(successes + criticals, runs),
                **shares,
                "entry": entry,
            }
        )
    doubtful = sum(0 < cell["success"].value < 1 for cell in cells)
    return _listing(
        work,
        rules,
        cells,
        runs,
        f"The dice decide {doubtful} of YARPS's {len(cells)} checks; the rest are certain",
        "rank",
        "difficulty",
    )


def _eldritch(work: Work, rules: Ruleset) -> Listing:
    tiered = any(hook.point == "die" for hook in rules.hooks)  # then the order of the dice matters
    chains = [
        chain_dice(sides[::-1], rules.hooks)
        for length in (1, 2, 3)
        for sides in (
            itertools.product(DIE_RANKS, repeat=length)
            if tiered
            else itertools.combinations_with_replacement(DIE_RANKS, length)
        )
    ]
    chains.sort(key=lambda dice: round(dice.distribution.mean, 9))
    cells, runs = list[Table](), None
    with work.progress("Rolling") as progress:
        for dice, (name, challenge) in itertools.product(chains, rules.rules.challenges.items()):
            roll = Roll(dice, challenge, work)
            success = proportion(sum(roll.counts[:2]), runs := roll.runs or runs)
            cells.append({"chain": str(dice), "challenge": f"{name} {challenge}", "success": success})
            progress.share = len(cells) / len(chains) / len(rules.rules.challenges)
    hard = [cell for cell in cells if cell["challenge"].startswith("hard")]
    verdict = (
        f"Against the hard challenge, chains succeed from {percent(hard[0]['success'])} "
        f"to {percent(hard[-1]['success'])} of the time"
    )
    return _listing(work, rules, cells, runs, verdict, "challenge", "chain")


def table(system: str, **options: Unpack[Options]) -> Listing:
    with Work(**options) as work:
        rules = work.ruleset(system)
        return _yarps(work, rules) if rules.game.name == "yarps" else _eldritch(work, rules)


def train(
    start: str | int,
    goal: str | int,
    *,
    no_teacher: bool = False,
    no_school: bool = False,
    outside_type: bool = False,
    **options: Unpack[Options],
) -> Listing:
    """YARPS: from one rank, or number of points, to another; as a skill and as an attribute."""
    ruleset = Work(**options).ruleset("yarps")
    rules, handicaps = ruleset.rules, no_teacher + no_school + outside_type
    rates = {
        "skill": ("week", rules.training.weeks_per_skill_point * rules.training.factor_per_handicap**handicaps),
        "attribute": ("month", rules.training.months_per_attribute_point),
    }
    rows, errors = [], []
    for kind, (unit, rate) in rates.items():
        try:
            points = rules.points(kind, goal) - rules.points(kind, start)
        except InputError as error:
            errors.append(error)  # 20 to 30 points can only be a skill
            continue
        if points < 0:
            raise InputError(f"{goal} is below {start}. Give the present rank first.")
        rows.append({"kind": kind, "points": points, "time": points * rate, "unit": f"{unit}s"})
    if not rows:
        raise errors[0]
    lines = [
        f"As a{'n' * (r['kind'] == 'attribute')} {r['kind']}, {start} to {goal} takes "
        f"{counted(r['time'], r['unit'][:-1])}: {counted(r['points'], 'point')}."
        for r in rows
    ]
    return Listing(
        Document("", lines, [], footer(None, None, ruleset)),
        {row["unit"]: row["time"] for row in rows} | {"each": rows},
        rows,
    )
