"""`given`: counting only the fights at whose end a condition holds."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import fold
from yarps_sim.combat.scripts.checking import check_condition
from yarps_sim.combat.scripts.parsing import Script, read_condition
from yarps_sim.combat.shape import Schedule
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.play import play
from yarps_sim.engine.tally import Tally
from yarps_sim.questions.shared.course.tally import course_of
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.counters import Counts, Variant, events_of
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import play as play_laps
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.mentions import in_condition
from yarps_sim.scenarios.recalls import check_recalled
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.unclear_names import refuse_namesakes
from yarps_sim.scenarios.unknown_names import vocabulary
from yarps_sim.stats.conditions import CHANCES, MEASURES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.ratios import overlapping_difference

MOST_FOR_A_PRECISION = 10_000_000  # unless the runs are given; a rare condition could otherwise take for ever


def read_given(written: object, work: Work, readings: bool) -> Script:
    with at("given"):
        if work.exact:
            raise InputError("a condition needs simulated fights. Leave out --exact.")
        if readings:
            raise InputError("readings test a verdict on all the fights. Leave out --readings or --given.")
        if not isinstance(written, str):
            raise InputError(f'{shown(written)} should be a condition in quotes, such as "Mira.down".')
        script = read_condition(written)
        for node in ast.walk(script.expression):
            if isinstance(node, ast.Name) and fold(node.id) == "round":
                raise script.mistake(node, "there is no `round` at a fight's end. `records` has each fight's length.")
    return script


def marked(scenario: Scenario, condition: Script) -> Schedule:
    """The scenario's schedule, with the condition tested at the end of each encounter."""
    groups = scenario.party if scenario.is_series else [group for _, group in scenario.groups()]
    try:
        with at("given"):
            check_condition(condition, vocabulary(groups, scenario.ruleset), "end")
    except InputError as error:
        if scenario.is_series:
            error.syntax = (
                "In a series the condition is tested at the day's end, and can name only the party and encounters."
            )
        raise
    with at("given"):
        day = scenario.every_encounter if scenario.is_series else []
        check_recalled(condition, day, len(day))
        for encounter in scenario.encounters:
            party, foes = encounter.present
            refuse_namesakes(in_condition(condition), [*party, *encounter.sitting_out], foes)
    in_series = len(scenario.schedule) > 1
    return tuple(compile_encounter(encounter, in_series, condition) for encounter in scenario.encounters)


def _followed(schedule: Schedule, seed: int, stretch: range) -> Record:
    record = play(schedule, seed, stretch, follow=True).record
    assert record
    return record


def _values(record: Record, fights: Ints) -> dict[str, Ints]:
    columns: dict[object, Ints] = {**events_of(record), "rounds": record.rounds}
    return {name: columns[name][fights].astype(np.int64) for name in MEASURES}


def count_given(variants: Sequence[Variant], seed: int) -> list[Counts]:
    """Tally the fights in which the condition held, and the cross terms with the baseline's fights."""
    results, records = [], [_followed(schedule, seed, fights) for schedule, fights, _ in variants]
    for (schedule, fights, baseline), record in zip(variants, records, strict=True):
        shared = Tally()
        if baseline is not None:
            base = records[baseline]
            both = base.given & record.given
            shared["both",] = int(np.count_nonzero(both))
            for (name, before), after in zip(_values(base, both).items(), _values(record, both).values(), strict=True):
                sums = {"before": before.sum(), "after": after.sum(), "product": before @ after}
                shared.update({(name, term): int(total) for term, total in sums.items()})
        results.append((play(schedule, seed, fights, only=record.given).tallies, shared))
    return results


def count_course_given(variants: Sequence[Variant], seed: int) -> list[Counts]:
    return [
        (course_of(schedule, seed, some, _followed(schedule, seed, some).given), Tally())
        for schedule, some, _ in variants
    ]


@dataclass
class Counted:
    """The fights of one schedule in which the condition held."""

    tallies: list[Tally]
    shared: Tally  # sums over the fights in which it held under the first schedule too
    played: int

    @property
    def fights(self) -> int:
        return int(self.tallies[0]["runs",])

    @property
    def figures(self) -> Figures:
        return Figures(self.tallies[0], self.fights, {})

    def differences(self, base: "Counted") -> dict[str, Estimate]:
        """The differences from the baseline, whose fights overlap with these. Empty if either has no fights."""
        if not (self.fights and base.fights):
            return {}
        if self is base:
            return dict.fromkeys(MEASURES, Estimate.exact(0))
        found, pairs = {}, self.fights * base.fights
        for name in MEASURES:
            before, after = base.figures.measure(name), self.figures.measure(name)
            crossed = before.value * self.shared[name, "after"] + after.value * self.shared[name, "before"]
            together = self.shared[name, "product"] - crossed + before.value * after.value * self.shared["both",]
            # As in a paired difference, two more fights are taken to have differed.
            found[name] = overlapping_difference(after, before, together / pairs, 2 / pairs)
        return found


def play_given(work: Work, scenarios: Sequence[Scenario], condition: Script) -> list[Counted]:
    """Play the scenarios on the same dice. `runs` counts all fights, and `precision` applies to those kept."""
    runners = [Runner[None](marked(scenario, condition)) for scenario in planned(work, scenarios)]
    usual = min(usual_runs(one.schedule) for one in runners)

    def counted() -> dict[Schedule, Counted]:
        return {one.schedule: Counted(one.sample.tallies, one.sample.changes, one.runs or 0) for one in runners}

    def half_width(_: object) -> float:
        base, *others = counted().values()
        if not all(one.fights for one in (base, *others)):
            # There is no interval yet. Look on in growing stages, and give up after the usual runs.
            return 0 if base.played >= usual else 5 * (work.precision or 0)
        gaps = [one.differences(base)[name].half_width for one in others for name in CHANCES]
        return max(gaps, default=base.figures.half_width)

    if work.precision and not work.runs:
        work.runs = MOST_FOR_A_PRECISION
    play_laps(work, [Lap(runners, work.seed)], usual, counter=count_given, solve_within=0, width=half_width)
    by_schedule = counted()
    return [by_schedule[one.schedule] for one in runners]
