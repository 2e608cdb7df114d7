"""YARPS outside a fight: a rank against a difficulty, the whole table, and training."""

import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, find
from yarps_sim.games.api.checker import Attempt, Bench, Checker, CheckTable, ManyOdds, Odds, Training
from yarps_sim.games.api.validation import read_whole
from yarps_sim.games.yarps.ranks import DIFFICULTIES, RANKS, read_difficulty, read_rank_or_station
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.games.yarps.single_checks import count_results
from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.phrases import counted

RESULT_NAMES = ("critical_failure", "failure", "success", "critical_success")
MOST_STEPS = 100


def _steps(given: Any, read: Callable[[Any], int], low: int = -MOST_STEPS, high: int = MOST_STEPS) -> Ints:
    """Read an array of steps, from names or from whole numbers."""
    array = np.asarray(given)
    if array.dtype.kind in "iu" and array.size and array.min() >= low and array.max() <= high:
        return array.astype(np.int16)
    if array.dtype.kind not in "OUT" or not array.size:
        raise InputError(f"give names, or steps as whole numbers from {low} to {high}. A step is not points.")
    if not array.ndim:
        return np.array(read(array.item()), np.int16)
    import pandas as pd  # tells millions of names apart without sorting them

    codes, names = pd.factorize(array.ravel(), use_na_sentinel=False)
    steps: Ints = np.array([read(name) for name in names], np.int16)[codes].reshape(array.shape)
    return steps


def _ranks(given: Any) -> Ints:
    return _steps(given, read_rank_or_station, 0, len(RANKS) - 1)


def _difficulty(name: object) -> int:
    if find(str(name), RANKS):
        raise InputError(f"{name} is a rank, not a difficulty. Give an opponent with --vs.")
    return read_difficulty(name)


def _difficulty_name(step: int) -> str:
    nearest = min(max(step, DIFFICULTIES["Trivial"]), DIFFICULTIES["Impossible"])
    name = next(name for name, other in DIFFICULTIES.items() if other == nearest)
    return name if step == nearest else f"{name}{step - nearest:+}"


def _edge(rules: YarpsRules, attempt: Attempt) -> int:
    """Compare part-way points within one rank: 1 if the roller has more, -1 if the opponent has, else 0."""
    if rules.part_way != "edge" or not rules.part_way_in_checks or rules.resolution:
        return 0
    rollers, opponents = (whose[0].part_way_in(whose[1], rules) if whose else 0 for whose in attempt.whose)
    return int(rollers > opponents) - int(rollers < opponents)


def _many(bench: Bench, margins: Ints) -> ManyOdds:
    if bench.runs:
        counts = count_results(bench, margins.ravel()) / bench.runs
        places = np.arange(margins.size).reshape(margins.shape)
    else:
        low = int(margins.min())
        counts, places = count_results(bench, np.arange(low, margins.max() + 1)), margins - low
    fumbles, _, successes, criticals = counts
    return ManyOdds((successes + criticals)[places], criticals[places], fumbles[places], bench.runs)


class YarpsChecker(Checker):
    wanted = "a rank, such as Good"
    trains = True

    def understands(self, ability: object) -> bool:
        return not (isinstance(ability, str) and re.search(r"\d", ability))

    def check(self, bench: Bench, attempt: Attempt) -> Odds | ManyOdds:
        if attempt.threatening or attempt.defending:
            raise InputError("YARPS has no ties, and so no threatening checks.")
        with at("modifier"):
            shift = _steps(attempt.modifier, lambda text: read_whole(text, -MOST_STEPS, MOST_STEPS))
        rank = _ranks(attempt.ability)
        against = _steps(attempt.difficulty, _difficulty) if attempt.vs is None else _ranks(attempt.vs)
        margins = rank - (against + shift)
        if margins.ndim:
            return _many(bench, margins)
        other = _difficulty_name(int(against)) if attempt.vs is None else RANKS[int(against)]
        question = f"{RANKS[int(rank)]} against {other}"
        if shift:
            question += f", {counted(abs(int(shift)), 'step')} {'harder' if shift > 0 else 'easier'}"
        edge = _edge(bench.rules, attempt) if attempt.vs is not None and rank == against else 0
        if edge:
            question += f", {'ahead' if edge > 0 else 'behind'} on part-way points"
        counts = count_results(bench, margins[None], edge)
        results = dict(zip(RESULT_NAMES[::-1], counts[::-1, 0].tolist(), strict=True))
        return Odds(f"{question} (margin {int(margins):+})", results, RESULT_NAMES[2:], bench.runs)

    def table(self, bench: Bench) -> CheckTable:
        pairs = list(itertools.product(DIFFICULTIES, RANKS))
        counts = count_results(bench, np.array([RANKS.index(rank) - DIFFICULTIES[name] for name, rank in pairs]))
        total, cells = bench.runs or 1, list[Table]()
        for (difficulty, rank), (fumbles, _, successes, criticals) in zip(pairs, counts.T.tolist(), strict=True):
            cells.append(
                {
                    "difficulty": difficulty,
                    "rank": rank,
                    "success": proportion(successes + criticals, bench.runs),
                    "critical_success": criticals / total,
                    "critical_failure": fumbles / total,
                    "entry": "CS" if criticals == total else "CF" if fumbles == total else "",
                }
            )
        doubtful = sum(0 < cell["success"].value < 1 for cell in cells)
        verdict = f"The dice decide {doubtful} of YARPS's {len(cells)} checks; the rest are certain"
        key = ("CS is a critical success, and CF a critical failure.",) if any(cell["entry"] for cell in cells) else ()
        return CheckTable(verdict, "rank", "difficulty", cells, bench.runs, key)

    def train(self, rules: YarpsRules, start: str | int, goal: str | int, handicaps: int) -> list[Training]:
        """The cost of going from one rank, or number of points, to another: as a skill, and as an attribute."""
        rates = {
            "skill": ("week", rules.training.weeks_per_skill_point * rules.training.factor_per_handicap**handicaps),
            "attribute": ("month", rules.training.months_per_attribute_point),
        }
        trainings, errors = [], []
        for kind, (unit, rate) in rates.items():
            try:
                points = rules.points(kind, goal) - rules.points(kind, start)
            except InputError as error:
                errors.append(error)  # 20 to 30 points can only be a skill
                continue
            if points < 0:
                raise InputError(f"{goal} is below {start}. Give the present rank first.")
            trainings.append(Training(kind, points, points * rate, unit))
        if not trainings:
            raise errors[0]
        return trainings
