"""What points can buy for a YARPS fight."""

import itertools
from collections.abc import Iterator, Sequence

from yarps_sim.base.names import Table, get, merge
from yarps_sim.games.game import Build, Market, Purchase
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.games.yarps.sheet import YarpsSheet, read_sheet


def purchases(entry: Table, rules: YarpsRules) -> Iterator[Purchase]:
    sheet = read_sheet(entry, rules)
    if sheet.skill + 1 < len(RANKS):
        rank = RANKS[sheet.skill + 1]
        changes: Table = {"skills": {sheet.combat_skill: rank}} if sheet.combat_skill else {"combat_skill": rank}
        yield Purchase(f"{sheet.combat_skill or 'combat skill'} {rank}", changes)
    for name in ATTRIBUTES:
        points = sheet.attributes[name]
        step = rules.step("attribute", points) + 1
        if step < len(RANKS):
            if name == "Speed" and rules.speed_order == "points" and points + 1 < rules.costs.attribute[step]:
                yield Purchase("Speed +1 point", {"attributes": {name: points + 1}})
            yield Purchase(f"{name} {RANKS[step]}", {"attributes": {name: RANKS[step]}})
    for key, held, table in (("weapon", sheet.weapon, rules.weapons), ("armour", sheet.armour, rules.armour)):
        for name in table:
            if name != held:
                yield Purchase(f"{key} {name}", {key: name}, gear=True)


def market(
    budget: int, kept: Table, rules: YarpsRules, refunds: bool, foes: Sequence[YarpsSheet], series: bool
) -> Market:
    """The combat skill and Speed decide who wins, and in a series Health too. With refunds, the rest pay for them."""
    prices, fixed = rules.costs.attribute, get(kept, "attributes", {})
    read_sheet(merge({"combat_skill": RANKS[0]}, kept), rules)
    top = min(max(prices[-1], rules.most_points.attribute), prices[-1] + 1000)
    choices = {
        "Speed": range(prices[0], top + 1) if rules.speed_order == "points" else prices,
        **({"Health": prices} if series else {}),
    }
    options = [
        [0] if get(fixed, name) is not None else [p for p in own if refunds or p >= 0] for name, own in choices.items()
    ]
    others = tuple(name for name in ATTRIBUTES if name not in choices)
    builds = []
    for rank, *points in itertools.product(RANKS if get(kept, "combat_skill") is None else RANKS[:1], *options):
        attributes = dict.fromkeys(others * refunds, RANKS[0]) | dict(zip(choices, points, strict=True))
        entry = merge({"combat_skill": rank, "attributes": attributes}, kept)
        sheet = read_sheet(entry, rules)
        if sheet.points <= budget:
            bought = [("combat skill", step) for step in RANKS[1 : sheet.skill + 1]]
            bought += [
                (name, step)
                for name in choices
                for step, price in zip(RANKS, prices, strict=True)
                if 0 < price <= sheet.attributes[name]
            ]
            # Against given foes, Speed only matters by whom it beats and ties.
            pace = (
                sum((sheet.speed > foe.speed) + (sheet.speed >= foe.speed) for foe in foes) if foes else sheet.speed[0]
            )
            parts = [
                RANKS[sheet.skill],
                *(f"{name} {sheet.attributes[name]}" for name in choices),
                *["other attributes Terrible"] * refunds,
            ]
            builds.append(
                Build(", ".join(parts), entry, sheet.points, tuple(bought), (sheet.skill, pace, sheet.health * series))
            )
    offered = list(dict.fromkeys(step for build in builds for step in build.bought))
    return Market(builds, len(builds), True, offered, others)
