"""Tuning the fights again under new rules. Fights that are merely easier are shorter too, and hide every difference."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from yarps_sim.questions.shared.many_fights.danger import HARM, LEAD_OF_AN_EDGE, crossing, lead, safety
from yarps_sim.questions.shared.many_fights.measures import GAIN, RETUNED_ROUNDS
from yarps_sim.questions.shared.many_fights.tuned_fight import FoeStrength, held
from yarps_sim.questions.shared.many_fights.versions import FightUnderRules, Outcome, counted_in, lap_of
from yarps_sim.questions.shared.variants import Change
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.bracket import Bracket, bracket, evenly
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Lap, Search, together
from yarps_sim.sampling.work import Work
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import around, rarest

NOTCHES = range(-36, 37)  # to which the foes may be turned
SPAN = 4  # notches, at most, between two settings whose figures are interpolated
MOST_TRIED = 12
LEAST_STEP = LEAD_OF_AN_EDGE / 3  # between two margins, for their line to be followed beyond them
ABOUT_EVEN = 0.7  # a lead, at which a side wins three times in four


class Between(NamedTuple):
    """A place on the line through two settings."""

    low: int
    high: int
    part: float  # of the way from the one to the other


def _near(so_far: Bracket[int]) -> Between | None:
    """Where the margin is 0, if that is between two settings that lie close together, or just beyond them."""
    low, high, margins = so_far.short, so_far.past, so_far.margins
    if low is not None and low == high:
        return Between(low, low, 0)
    is_beyond = low is None or high is None
    if is_beyond:
        if len(margins) < 2:
            return None
        low, high = sorted(margins)[:2] if low is None else sorted(margins)[-2:]
    assert low is not None and high is not None
    step = margins[low] - margins[high]
    if high - low > SPAN or (is_beyond and step < LEAST_STEP):
        return None
    return Between(low, high, margins[low] / step) if -0.5 <= margins[low] / step <= 1.5 else None


@dataclass
class _Ladder:
    """One fight under one change, with its foes turned by any number of notches from where it was tuned."""

    work: Work
    outcome: Outcome
    change: Change
    played: FightUnderRules

    def setting(self, notches: int) -> FoeStrength:
        return self.outcome.fight.harder(self.outcome.fight.setting, notches)

    def figures(self, notches: int) -> Figures:
        return self.played.at[self.setting(notches)]

    def known(self) -> list[int]:
        return [step for step in NOTCHES if self.setting(step) in self.played.at]

    def _lap(self, notches: int) -> Lap:
        _, version = self.outcome.fight.under(self.setting(notches), [self.change])
        return lap_of(self.work, self.outcome.fight, [held(version, self.played.plan)], self.outcome.runs)

    def find(self, margin: Callable[[Figures], float]) -> Search[Between | None]:
        """Where a margin is 0 that is above 0 for too easy a fight. None if no turning of the foes gets there."""
        fight, known = self.outcome.fight, self.known()
        stride = fight.written.game.maker.edge / LEAD_OF_AN_EDGE

        def margin_at(step: int) -> Search[float]:
            if step not in known:
                yield [lap := self._lap(step)]
                self.played.at[self.setting(step)] = counted_in(fight, lap.runners[0])
            return margin(self.figures(step))

        def pick(so_far: Bracket[int]) -> list[int]:
            if not so_far.margins:
                return known
            if _near(so_far) or len(so_far.margins) >= MOST_TRIED:
                return []
            boldness = 1 + len(so_far.margins) - len(known)
            low = round(min(max(crossing(so_far, boldness * stride), NOTCHES[0]), NOTCHES[-1]) - SPAN / 2)
            return [step for step in (low, low + SPAN) if step in so_far.open] or evenly(so_far.open)

        return _near((yield from bracket(NOTCHES, margin_at, pick)))

    def change_in_rounds(self) -> Search[Estimate | None]:
        """From the old rules, once the fight is as dangerous again as it was under them."""
        fight, old = self.outcome.fight, self.outcome.old.tuned
        if self.played is self.outcome.old:
            return Estimate.exact(0)
        is_close = fight.danger.is_close and fight.is_tuned and not fight.stays_as_written
        ease, weights = (lead, {GAIN: 1.0}) if is_close else (safety, HARM)
        if min(old.any_down.value, 1 - old.defeat.value) < rarest(old.runs) and not is_close:
            # Any foes that are weak enough, or strong enough, would give it the same danger. Its own may do so still.
            changes = self.played.difference
            return None if any(changes[name].sign for name in HARM) else changes["rounds"]
        place = yield from self.find(lambda figures: ease(figures) - ease(old))
        if place is None:
            return None
        low, high = (self.figures(notches).measure("rounds").value for notches in (place.low, place.high))
        change = low + place.part * (high - low) - old.measure("rounds").value
        # The old danger and the new are both sampled, and an error in either moves the rounds along with the foes.
        of_the_danger = sum(weight * self.played.difference[name].half_width for name, weight in weights.items())
        known = self.known()
        slope = max(self._rounds_for_ease(ease, *ends) for ends in (place[:2], (known[0], known[-1])))
        of_the_place = of_the_danger / NormalDist().pdf(ease(old)) * slope
        return around(change, math.hypot(self.played.difference["rounds"].half_width, of_the_place))

    def _rounds_for_ease(self, ease: Callable[[Figures], float], low: int, high: int) -> float:
        """How many rounds go with one standard deviation of ease, between two settings."""
        easier, harder = self.figures(low), self.figures(high)
        longer = harder.measure("rounds").value - easier.measure("rounds").value
        return abs(longer) / max(ease(easier) - ease(harder), LEAST_STEP)

    def even_setting(self) -> Search[FoeStrength | None]:
        place = yield from self.find(lambda figures: lead(figures) if abs(lead(figures)) > ABOUT_EVEN else 0)
        return place and self.setting(round(place.low + place.part * (place.high - place.low)))


def add_retuned_rounds(work: Work, outcomes: Sequence[Outcome], changes: Sequence[Change]) -> None:
    """Put `retuned_rounds` among the differences of each fight that can be retuned."""
    ladders = [
        _Ladder(work, outcome, change, played)
        for outcome in sorted(outcomes, key=lambda outcome: outcome.fight.opposition)
        for change, played in zip(changes, outcome.new, strict=True)
    ]
    found = run(work, together(ladder.change_in_rounds() for ladder in ladders), "Retuning")
    for ladder, change in zip(ladders, found, strict=True):
        if change:
            ladder.played.difference[RETUNED_ROUNDS] = change


def even_settings(work: Work, versions: Sequence[tuple[Outcome, Change, FightUnderRules]]) -> list[FoeStrength | None]:
    """For each fight under a change, a setting at which it is about even, if it has one."""
    # Variants that leave a fight alone share its figures, and must each meet them as they were.
    ladders = [_Ladder(work, outcome, change, replace(one, at=dict(one.at))) for outcome, change, one in versions]
    return run(work, together(ladder.even_setting() for ladder in ladders), "Retuning")
