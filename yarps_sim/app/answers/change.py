"""What the GM's last change was, and what it did to the fight."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from yarps_sim.app.answers import playing
from yarps_sim.app.answers.verdict import without_paths
from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft, checked
from yarps_sim.app.views.fields import as_typed
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.traits.condition_words import condition_in_words, objective_in_words
from yarps_sim.questions.shared.path_words import path_in_words
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.shared.target_words import changed_kill_orders, changed_plan
from yarps_sim.results.figures import HAPPENS, heading
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.stats.phrases import capitalised, listed, signed

COMPARED = ("defeat", "any_death", "any_down", "unresolved")
MOST_NAMED = 3  # parts of one change
LONGEST_VALUE = 50  # letters; a longer one is only said to have changed


def _is_a_member(path: Parts) -> bool:
    """Whether the path leads to a whole combatant or encounter."""
    return len(path) in (2, 4) and path[-2] in (*tables.SIDES, "encounters")


def _differences(old: Any, new: Any, path: Parts = ()) -> Iterator[tuple[Parts, Any, Any]]:
    are_tables = all(isinstance(one, dict | None) for one in (old, new))
    if old != new and are_tables and not (_is_a_member(path) and None in (old, new)):
        for key in {**(old or {}), **(new or {})}:
            yield from _differences((old or {}).get(key), (new or {}).get(key), (*path, key))
    elif old != new:
        yield path, old, new


def _value_in_words(value: Any, other: Any) -> str:
    if isinstance(value, list) and isinstance(other, list):
        value = [item for item in value if item not in other]
    if isinstance(value, str) and re.search(r"[.<>]", value):
        return condition_in_words(value)
    return as_typed(value)


def _told(draft: Draft, path: Parts, old: Any, new: Any) -> str:
    where = f" in {path[1]}" if path[0] == "encounters" and len(path) > 2 else ""
    if path[2:3] == ("gains",) and len(path) > 3:
        return f"{path[3]}'s gains{where}"
    if _is_a_member(path):
        count = as_typed(get(new or old or {}, "count", 1))
        return f"{path[-1]}{'' if count == '1' else f' ×{count}'} {'removed' if new is None else 'added'}{where}"
    if fold(path[-1]) == "count" and _is_a_member(path[:-1]):
        was, now = (as_typed(1 if count is None else count) for count in (old, new))
        return f"{path[-2]}{where} from {was} to {now}"
    if key := next((part for part in path[-2:] if part in ("wins", "loses")), None):
        written = tables.look(draft.table, path[: path.index(key) + 1])
        when = get(written, "when") if isinstance(written, dict) else written
        return f"the party {key} {f'when {objective_in_words(when)}' if when else 'as usual'}{where}"
    subject = path_in_words(join_path(path), draft.game)
    if isinstance(old, bool | None) and isinstance(new, bool | None):
        return f"{subject} {'on' if new or (new is None and not old) else 'off'}"
    was, now = _value_in_words(old, new), _value_in_words(new, old)
    if max(len(was), len(now)) > LONGEST_VALUE or not (was or now):
        return f"{subject} changed"
    if was and now:
        return f"{subject} from {was} to {now}"
    return f"{subject}: {now}" if now else f"{subject}: no longer {was}"


def in_words(before: Table, draft: Draft) -> str:
    """Such as "Orc from 5 to 8"."""
    if "encounters" in draft.table and "encounters" not in before:
        before = tables.as_a_day(before, next(iter(draft.table["encounters"])))
    found = list(_differences(before, draft.played))
    members = [(path, old or new) for path, old, new in found if _is_a_member(path)]
    if len(members) == 2 and members[0][1] == members[1][1]:
        return f"{members[0][0][-1]} renamed {members[1][0][-1]}"
    if not found:
        return "none" if str(before) == str(draft.played) else "another order"
    return listed(list(dict.fromkeys(_told(draft, *difference) for difference in found)), MOST_NAMED)


def _effect(worse: list[str], better: list[str]) -> str:
    """Both halves of what a change did, the worse first."""
    halves = [
        f"{listed([HAPPENS[name] for name in names])} {how} often"
        for names, how in ((worse, "more"), (better, "less"))
        if names
    ]
    return capitalised(", but ".join(halves))


def change(draft: Draft, before: Table) -> str:
    """The difference from the fight as it was before the last change, on the same dice."""
    old, new = replace(draft, table=checked(before)).scenario(), draft.scenario()
    seed, asked = draft.dice()
    with Work(runs=asked, seed=seed, workers=1) as work:
        was, now = play(work, [Lap([Runner(old), Runner(new)], seed)], playing.runs_for(draft))
    first, second, gaps = result_of(was), result_of(now), now.differences()
    unused = [path for path in new.unused_rules if path not in old.unused_rules]
    plan = changed_plan(first.scenario, second.scenario)
    return render(
        "change.html",
        named=in_words(before, draft),
        effect=_effect(*([name for name in COMPARED if gaps[name].sign == sign] for sign in (1, -1))),
        before=first,
        after=second,
        is_same=first.scenario.schedule == second.scenario.schedule,
        unused=without_paths(f"Nobody here uses {listed(unused)}.") if unused else "",
        rows=[(heading(name), name, gaps[name].sign, signed(gaps[name])) for name in COMPARED if gaps[name].sign],
        rounds=signed(gaps["rounds"], 1) if gaps["rounds"].sign else "",
        notes=[plan] if plan else list(changed_kill_orders(first.scenario, second.scenario)),
    )
