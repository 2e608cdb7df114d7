"""What a tap on the Run tab does to `[now]`. Each says how far to move and not where to, so that quick ones add up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import TablePath, look, put
from yarps_sim.app.run.run import Fighter, Run, Stepper
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.validation import read_whole
from yarps_sim.scenarios.now.state import DEAD, DOWN

MOST_MENDED = 4  # keys that one change can have made untrue


def with_now(draft: Draft, now: Table | None) -> Draft:
    if now is not None:
        now = {key: value for key, value in now.items() if value != {}}
    return replace(draft, table=put(draft.table, ["now"], now))


def _noted(now: Table, one: Fighter, key: TablePath, value: object) -> Table:
    """`[now]` with one key of his changed, or taken out for None. Of a rolled count, his bare name says he is there."""
    his = put(look(now, one.who) or {}, key, value)
    his = {name: item for name, item in his.items() if item != {}}
    return dict(put(now, one.who, his if his or one.member.group.conduct.count_varies else None))


def _mended(run: Run, now: Table, one: Fighter, changed: Sequence[str]) -> Draft:
    """The draft without what a change has made untrue of him, such as being dead once he is healed."""
    for _ in range(MOST_MENDED):
        try:
            return Run(with_now(run.draft, now)).draft
        except InputError as error:
            key = error.path[3:4]
            if error.path[1:3] != one.who or key in ((), tuple(changed[:1])):
                raise
            now = _noted(now, one, key, None)
    return Run(with_now(run.draft, now)).draft


def _set(run: Run, one: Fighter, stepper: Stepper, value: int) -> Draft:
    now = run.written_out()
    if stepper == one.gauges[0]:
        now = _noted(_noted(now, one, [DOWN], None), one, [DEAD], None)
    shared = {("counters", trait.stat(name)) for trait in one.sheet.conduct.every_trait for name, _ in trait.shared}
    for ally in run.fighters if stepper.key in shared else ():  # it is kept by whoever changed it last
        if ally.member.side == one.member.side:
            now = _noted(now, ally, stepper.key, None)
    if stepper.gauge:
        return _mended(run, _noted(now, one, stepper.key, stepper.gauge.written(value, stepper.most)), one, stepper.key)
    if stepper.key[0] == "conditions" and not value:
        return with_now(run.draft, _noted(now, one, stepper.key[:2], None))
    return _mended(run, _noted(now, one, stepper.key, value), one, stepper.key)


def step(run: Run, who: Any, key: Sequence[str], by: int, amount: object = 1) -> Draft:
    """Move a number by so much, as far as it goes. Only a spell or a trait takes one past its full value."""
    one = run.fighter(who)
    stepper = next((each for each in one.steppers if each.key == tuple(key)), None)
    if not stepper or not str(amount).strip():
        return run.draft
    value = max(stepper.least, stepper.value + by * read_whole(amount, 0, limits.POOL))
    if not (stepper.gauge and stepper.gauge.can_pass_full):
        value = min(value, max(stepper.most, stepper.value))
    return run.draft if value == stepper.value else _set(run, one, stepper, value)


def toggle(run: Run, who: Any, label: str) -> Draft:
    one = run.fighter(who)
    mark, is_so = next(((mark, is_so) for mark, is_so in one.marks if mark.label == label), (None, False))
    if not mark:
        return run.draft
    life, now = one.gauges[0], run.written_out()
    if mark.key == (DOWN,):
        return _set(run, one, life, 1 if is_so else 0)
    if mark.key == (DEAD,) and is_so:
        now = _noted(now, one, [DEAD], None)
        assert life.gauge
        left = life.gauge.written(1 if one.sheet.dies_on_falling else 0, life.most)
        return _mended(run, _noted(now, one, life.key, left), one, life.key)
    if mark.key == (DEAD,):
        now = _noted(now, one, life.key, None)
    if mark.key == ("here",) and is_so:
        now = _noted(now, one, ["acted"], None)
    return _mended(run, _noted(now, one, mark.key, None if is_so else mark.gives), one, mark.key)


def _counted(now: Table, one: Fighter, key: str, by: int) -> Table:
    """His conditions' turns, or his attacks' rounds, one further. One that has run out is kept a while, for Back."""
    for name, written in (look(now, [*one.who, key]) or {}).items():
        path = [key, name, "turns"] if isinstance(written, dict) else [key, name]
        left = int(float(look(now, [*one.who, *path]))) + by
        most = next((each.most for each in one.limits if list(map(fold, each.key)) == [key, fold(name)]), left)
        now = _noted(now, one, path, min(left, most)) if left >= 0 else _noted(now, one, path[:2], None)
    return now


def _to_round(run: Run, now: Table, by: int) -> Table:
    for one in run.everyone:
        if look(now, one.who):
            now = _counted(_noted(now, one, ["acted"], None), one, "ready_in", -by)
            now = _noted(now, one, ["swooped"], None)
    return now | {"round": run.now.round + by}


def _past_the_fallen(run: Run) -> Draft:
    """Those whose turns have gone by as they lay down do not get them when they are healed."""
    now = run.written_out()
    for one in run.fighters:
        if one is run.current:
            break
        if one.is_in_the_order:
            now = _noted(now, one, ["acted"], True)
    return with_now(run.draft, now)


def next_turn(run: Run) -> Draft:
    if not run.encounter.is_fight:
        return run.draft
    if one := run.current:
        run = Run(_past_the_fallen(run))
        now = _noted(_noted(run.written_out(), one, ["acted"], True), one, ["engaged"], None)
        run = Run(with_now(run.draft, now if one.now.state == DOWN else _counted(now, one, "conditions", -1)))
    if not run.current and not (run.over and run.now.is_under_way):
        run = Run(with_now(run.draft, _to_round(run, run.written_out(), 1)))
    return _past_the_fallen(run) if run.current and not run.over else run.draft


def last_turn(run: Run) -> Draft:
    """Back to the turn before. What was lost and marked since stays."""

    def latest() -> Fighter | None:
        return next((one for one in reversed(run.fighters) if one.now.acted and one.takes_turns), None)

    if not latest() and run.now.round > 1:
        run = Run(with_now(run.draft, _to_round(run, run.written_out(), -1)))
        now = run.written_out()
        for each in run.fighters:
            now = _noted(now, each, ["acted"], True) if each.is_in_the_order else now
        run = Run(with_now(run.draft, now))
    if not (one := latest()):
        return run.draft
    now = run.written_out()
    for later in run.fighters[run.fighters.index(one) :]:
        now = _noted(now, later, ["acted"], None)
    return with_now(run.draft, now if one.now.state == DOWN else _counted(now, one, "conditions", 1))
