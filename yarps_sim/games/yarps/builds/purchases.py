"""What points can buy for a YARPS fight."""

import itertools
import math
from collections.abc import Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, fold, get
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import Build, Market, Purchase
from yarps_sim.games.api.sheet import words_read
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS
from yarps_sim.games.yarps.rules import COMBAT_SKILL, YarpsRules
from yarps_sim.games.yarps.sheet.combatant import YarpsSheet
from yarps_sim.games.yarps.sheet.reading import read_sheet

MOST_TRIED = 10_000  # combinations of attributes
MOST_PART_WAY = 1000  # points past the start of a rank that are tried one by one


def skill_prices(sheet: YarpsSheet, rules: YarpsRules) -> list[int]:
    return rules.prices("skill", sheet.combat_skill or COMBAT_SKILL, COMBAT_SKILL)


def with_skill(name: str | None, prices: list[int], rank: int, part_way: int = 0) -> Table:
    """Changes to an entry that set its combat skill. Part-way points need a named skill."""
    if part_way:
        return {"skills": {name or COMBAT_SKILL: prices[rank] + part_way}, "combat_skill": name or COMBAT_SKILL}
    return {"skills": {name: RANKS[rank]}} if name else {"combat_skill": RANKS[rank]}


def _room(prices: list[int], rank: int, most: int) -> int:
    """The most part-way points that a rank can hold."""
    end = prices[rank + 1] - 1 if rank + 1 < len(RANKS) else max(most, prices[-1])
    return end - prices[rank]


def purchases(entry: Table, rules: YarpsRules) -> Iterator[Purchase]:
    sheet = read_sheet(entry, rules)
    skill, prices = sheet.combat_skill, skill_prices(sheet, rules)
    if rules.part_way == "edge" and sheet.part_way < _room(prices, sheet.skill, rules.most_points.skill):
        yield Purchase(f"{skill or COMBAT_SKILL} +1 point", with_skill(skill, prices, sheet.skill, sheet.part_way + 1))
    if sheet.skill + 1 < len(RANKS):
        yield Purchase(f"{skill or COMBAT_SKILL} {RANKS[sheet.skill + 1]}", with_skill(skill, prices, sheet.skill + 1))
    for name in ATTRIBUTES:
        points, prices = sheet.attributes[name], rules.prices("attribute", name)
        rank = rules.step("attribute", points, name)
        room = _room(prices, rank, rules.most_points.attribute)
        if name == "Speed" and rules.speed_order == "points" and points - prices[rank] < room:
            yield Purchase("Speed +1 point", {"attributes": {name: points + 1}})
        if rank + 1 < len(RANKS):
            yield Purchase(f"{name} {RANKS[rank + 1]}", {"attributes": {name: RANKS[rank + 1]}})
    for key, held, table in (("weapon", sheet.weapon, rules.weapons), ("armour", sheet.armour, rules.armour)):
        for name in table:
            if name != held:
                yield Purchase(f"{key} {name}", {key: name}, gear=True)


def _choices(kept: Table, rules: YarpsRules, refunds: bool, series: bool, words: set[str]) -> dict[str, list[int]]:
    """The attributes that can decide who wins, each with the points that are worth trying."""
    counts = {"Speed": True, "Health": series, "Dexterity": rules.guard_from == "skill_or_dexterity"}
    names = [name for name in dict.fromkeys([*counts, *ATTRIBUTES]) if counts.get(name) or fold(name) in words]
    choices = {name: rules.prices("attribute", name) for name in names}
    if rules.speed_order == "points":
        prices = choices["Speed"]
        rooms = (min(_room(prices, rank, rules.most_points.attribute), MOST_PART_WAY) for rank in range(len(RANKS)))
        choices["Speed"] = [start + n for start, room in zip(prices, rooms, strict=True) for n in range(room + 1)]
    fixed = get(kept, "attributes", {})
    return {
        name: [0] if get(fixed, name) is not None else [points for points in options if refunds or points >= 0]
        for name, options in choices.items()
    }


def _standing(figure: tuple[int, ...], others: Sequence[tuple[int, ...]]) -> int:
    """Score a figure against the foes' figures: 2 for each that it beats, and 1 for each tie."""
    return sum((figure > other) + (figure >= other) for other in others)


def _part_ways(sheet: YarpsSheet, spare: int, rules: YarpsRules, foes: Sequence[YarpsSheet]) -> list[int]:
    """The part-way points in his skill that are worth trying, besides none."""
    room = min(spare, _room(skill_prices(sheet, rules), sheet.skill, rules.most_points.skill))
    if rules.part_way != "edge":
        return []
    wanted = {foe.part_way + more for foe in foes if foe.skill == sheet.skill for more in (0, 1)} if foes else {room}
    return sorted(points for points in wanted if 0 < points <= room)


def _build(entry: Table, rules: YarpsRules, chosen: Sequence[str], foes: Sequence[YarpsSheet], refunds: bool) -> Build:
    sheet = read_sheet(entry, rules)
    words = words_read([sheet, *foes])
    bought = [(COMBAT_SKILL, step) for step in RANKS[1 : sheet.skill + 1]]
    for name in chosen:
        prices = zip(RANKS, rules.prices("attribute", name), strict=True)
        bought += [(name, step) for step, price in prices if 0 < price <= sheet.attributes[name]]
    part_way = sheet.part_way if rules.part_way == "edge" else 0
    if foes:
        pace = _standing(sheet.speed, [foe.speed for foe in foes])
        edge = _standing((sheet.skill, part_way), [(foe.skill, foe.part_way) for foe in foes])
    else:
        pace, edge = sheet.speed[0], skill_prices(sheet, rules)[sheet.skill] + part_way
    # Speed and Dexterity are in those already, unless a trait reads them.
    ranks = [sheet.scores[name] for name in chosen if name not in ("Speed", "Dexterity") or fold(name) in words]
    strengths = (sheet.skill, edge, sheet.guard, pace, *ranks)
    parts = [f"{RANKS[sheet.skill]} +{part_way}" if part_way else RANKS[sheet.skill]]
    parts += [f"{name} {sheet.attributes[name]}" for name in chosen]
    if refunds:
        parts.append("other attributes Terrible")
    return Build(", ".join(parts), entry, sheet.points, tuple(bought), strengths)


def market(
    budget: int,
    kept: Table,
    rules: YarpsRules,
    hooks: Sequence[Hook],
    refunds: bool,
    foes: Sequence[YarpsSheet],
    series: bool,
) -> Market:
    """List the builds that a budget can buy. With refunds, attributes that decide nothing are sold."""
    words = words_read([read_sheet(merge({"combat_skill": RANKS[0]}, kept), rules), *foes])
    choices, skill_is_kept = _choices(kept, rules, refunds, series, words), get(kept, "combat_skill") is not None
    if math.prod(map(len, choices.values())) > MOST_TRIED:
        raise InputError(f"too many attributes count here ({', '.join(choices)}). Fix some, as in attributes.Speed=0.")
    others = tuple(name for name in ATTRIBUTES if name not in choices)
    sold = dict.fromkeys(others if refunds else (), RANKS[0])
    entries = []
    for rank, *points in itertools.product(RANKS[:1] if skill_is_kept else RANKS, *choices.values()):
        entry = merge({"combat_skill": rank, "attributes": sold | dict(zip(choices, points, strict=True))}, kept)
        sheet = read_sheet(entry, rules)
        if sheet.points <= budget:
            entries.append(entry)
            for part_way in [] if skill_is_kept else _part_ways(sheet, budget - sheet.points, rules, foes):
                entries.append(merge(entry, with_skill(None, skill_prices(sheet, rules), sheet.skill, part_way)))
    builds = [_build(entry, rules, list(choices), foes, refunds) for entry in entries]
    offered = list(dict.fromkeys(step for build in builds for step in build.bought))
    return Market(builds, len(builds), True, offered, others)
