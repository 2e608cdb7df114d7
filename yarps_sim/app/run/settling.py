"""What the Run tab asks once, before a fight: who won the ties, who is surprised, and whatever is rolled."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import look, put
from yarps_sim.app.run.moves import with_now
from yarps_sim.app.run.run import Fighter, Run
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.moment import FULL_LIFE_IS_KNOWN
from yarps_sim.combat.shape import SIDES
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.validation import read_whole
from yarps_sim.scenarios.now.state import AWAITED, DEAD, FLED

COUNT = "count"


@dataclass(frozen=True)
class Unsettled:
    """A question with `choices` of values and their words, or else with dice whose total is from `least` up."""

    label: str
    key: str
    members: tuple[Fighter, ...] = ()  # of whom it is said; none for a key of `[now]` itself
    choices: tuple[tuple[str, str], ...] = ()
    dice: Dice | None = None
    least: int = 0

    @property
    def can_be_rolled(self) -> bool:
        return bool(self.dice) or self.key == "first"

    def rolled(self) -> object:
        chance = np.random.default_rng()
        if not self.dice:
            return SIDES[chance.integers(2)]
        values, chances = np.maximum(self.dice.distribution.values, self.floor), self.dice.distribution.chances
        chances = chances * (values >= min(self.least, values.max()))
        return max(self.least, int(chance.choice(values, p=chances / chances.sum())))

    @property
    def floor(self) -> int:
        """What a lower total counts as."""
        return 0 if self.key == COUNT else 1

    def answered(self, now: Table, value: object) -> Table:
        if not self.members:
            return now | {self.key: value}
        most = max(self.least, self.dice.bounds[1]) if self.dice else len(self.members)
        number = read_whole(value, self.least, most)
        for place, one in enumerate(self.members):
            his = look(now, one.who) or {}
            if self.key == COUNT:
                now = put(now, one.who, his if place < number else his | {"here": False})
            else:
                now = put(now, one.who, his | {self.key: number})
        return now


def _counts(run: Run) -> Iterator[Unsettled]:
    by_place = sorted(run.everyone, key=lambda one: (one.member.side, one.member.place))
    for group, each in groupby(by_place, lambda one: one.member.group):
        members = tuple(each)
        if (sure := sum(one.now.is_counted_in for one in members)) == len(members):
            continue
        if dice := group.conduct.rolled_count:
            yield Unsettled(
                f"{group.name}: how many?", COUNT, members, dice=dice, least=0 if group.conduct.only_if else sure
            )
        else:
            yield Unsettled(f"{group.name}: there today?", COUNT, members, ((str(len(members)), "Yes"), ("0", "No")))


def _of_members(run: Run) -> Iterator[Unsettled]:
    known = [one for one in run.fighters if one.now.is_counted_in and one.now.state not in (DEAD, FLED)]
    known.sort(key=lambda one: (one.member.side, one.member.place))
    for group, each in groupby(known, lambda one: one.member.group):
        members = tuple(each)
        awaited = tuple(one for one in members if one.now.state == AWAITED and not one.now.due)
        if awaited and isinstance(dice := group.conduct.arrives, Dice) and not group.conduct.conjured:
            least = run.combat.moment.rounds_begun + 1
            yield Unsettled(f"{group.name}: in which round do they come?", "arrives", awaited, dice=dice, least=least)
        for one in members if group.conduct.rolled_life else ():
            if not one.stat(FULL_LIFE_IS_KNOWN):
                dice, life = group.conduct.rolled_life, one.gauges[0]
                assert dice
                least = max(1, dice.bounds[0], life.value if life.key[0] in one.now.given else 1)
                key = run.draft.game.tracker.ROLLED_LIFE
                yield Unsettled(f"{one.member.name}: {life.label.lower()}?", key, (one,), dice=dice, least=least)


def unsettled(run: Run) -> list[Unsettled]:
    """Counts come first, since they decide who is asked about."""
    questions, counts = [], list(_counts(run))
    ties_can_matter = run.combat.coin_matters and run.encounter.rules.rules.initiative_ties not in SIDES
    if run.now.favoured is None and ties_can_matter:
        choices = (("party", "The party"), ("foes", "The foes"))
        questions.append(Unsettled("Who goes first in a tie?", "first", choices=choices))
    if run.combat.shape.surprised is not None and run.combat.shape.surely_surprised is None:
        side = SIDES[run.combat.shape.surprised]
        label = "Is the party surprised?" if side == SIDES[0] else "Are the foes surprised?"
        questions.append(Unsettled(label, "surprised", choices=((side, "Yes"), ("none", "No"))))
    return [*questions, *counts, *(() if counts else _of_members(run))]


def settle(run: Run, label: str, value: object = None, rolls: bool = False) -> Draft:
    for question in unsettled(run):
        if question.label == label:
            if not (rolls or str(value).strip()):
                raise InputError("type what was rolled, or press Roll.")
            now = question.answered(run.written_out(), question.rolled() if rolls else value)
            return Run(with_now(run.draft, now)).draft
    return run.draft


def roll_the_rest(run: Run) -> Draft:
    while questions := [question for question in unsettled(run) if question.can_be_rolled]:
        now = run.written_out()
        for question in questions:
            now = question.answered(now, question.rolled())
        run = Run(with_now(run.draft, now))
    return run.draft
