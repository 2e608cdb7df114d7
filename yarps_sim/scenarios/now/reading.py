"""Reading `[now]`, and leaving of a scenario's encounters those that are still to be played."""

from collections.abc import Sequence
from dataclasses import replace

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, fold
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.games.api.validation import known_keys, read_whole
from yarps_sim.scenarios.encounters import Encounter, following
from yarps_sim.scenarios.now.members import MemberReader
from yarps_sim.scenarios.now.past import read_past
from yarps_sim.scenarios.now.state import Now
from yarps_sim.scenarios.possible_values import holds_after

NOW_KEYS = ("encounter", "round", "first", "surprised", "past", *SIDES)


def written_now(data: Table) -> Table | None:
    """A scenario's `[now]`, if it has one. `now = false` takes away that of an included file."""
    written = data.get("now", False)
    if written is False:
        return None
    with at("now"):
        if not isinstance(written, dict):
            raise InputError(f"{shown(written)} should say how things stand.", syntax="Put that under [now].")
        return known_keys(written, NOW_KEYS)


def _index(table: Table, encounters: Sequence[Encounter], every: Sequence[Encounter]) -> int:
    for key in () if encounters[0].path else table.keys() & {"encounter", "past"}:
        raise InputError("this is a single fight, with no encounters.", key, hint="Remove it.")
    with at("encounter"):
        name = choose("encounter", str(table.get("encounter", encounters[0].name)), [one.name for one in every])
    return [encounter.name for encounter in encounters].index(name)


def _read_round(table: Table, encounter: Encounter) -> int:
    with at("round"):
        number = read_whole(table.get("round", 1), 1, limits.ROUNDS)
        if number > 1 and not encounter.is_fight:
            raise InputError(f"{encounter.name} is no fight, so it has no rounds.")
        if number > (last := encounter.rules.rules.max_rounds):
            raise InputError(f"`max_rounds` stops the fight after round {last}.")
    return number


def _read_now(table: Table, encounter: Encounter) -> Now:
    with at("first"):
        favoured = SIDES.index(choose("side", table["first"], SIDES)) if table.get("first") else None
    with at("surprised"):
        surprised = choose("side", table["surprised"] or "none", (*SIDES, "none")) if "surprised" in table else None
    number = _read_round(table, encounter)
    reader = MemberReader(table, encounter, number)
    sides = reader.side(PARTY), reader.side(FOES)
    return Now(number, favoured, sides, reader.shared, reader.melee_against, surprised)


def _surprise(encounter: Encounter, now: Now) -> Table:
    """What is left of it. A side that is known to be surprised stays so while its enemies take their turns."""
    side, check = encounter.circumstances.surprised, encounter.circumstances.surprise_check
    condition = encounter.circumstances.surprised_if
    if now.surprised:
        side, check, condition = now.surprised, None, None
    elif condition and (holds := holds_after(condition, encounter.past)) is not None:
        side, check, condition = (side, check, None) if holds else (None, None, None)
    has_acted = side in SIDES and any(member.acted for member in now.sides[SIDES.index(side)].values())
    if now.round > 1 or has_acted or (now.is_under_way and (check is not None or condition)):
        side = check = condition = None
    return {"surprised": side, "surprise_check": check, "surprised_if": condition}


def _taken_up(encounter: Encounter, now: Now) -> Encounter:
    """The encounter without what is behind."""
    behind = {"avoid_check": None, "only_if": None, **_surprise(encounter, now)}
    library = encounter.rules.library
    conditions = {fold(trait.name): trait for trait in encounter.brought}
    conditions |= {one.name: library.traits[one.name] for member in now.members for one in member.ailments}
    return replace(
        encounter,
        now=now,
        rest=None,
        renewed=(),
        before_gains=(),
        may_follow_a_defeat=False,
        circumstances=encounter.circumstances.model_copy(update=behind),
        brought=tuple(conditions.values()),
    )


def in_progress(table: Table, encounters: Sequence[Encounter], every: Sequence[Encounter]) -> list[Encounter]:
    """The encounter that is being played, as it stands even if it is over, and those after it on its route."""
    index = _index(table, encounters, every)
    earlier = encounters[:index]
    with at("past"):
        others = {one.name for one in every} - {one.name for one in earlier}
        past = read_past(table.get("past", {}), earlier, sorted(others))
    current = replace(encounters[index], past=past, is_later=index > 0)
    left = [_taken_up(current, _read_now(table, current))]
    for encounter in encounters[index + 1 :]:
        left.append(following(replace(encounter, past=past), left[-1], encounter.rules.library))
    return left
