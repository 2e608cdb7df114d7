"""From an encounter, as a scenario gives it, to the combat that the engine plays."""

import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from yarps_sim.base.arrays import ranks
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import fold
from yarps_sim.combat import shape as combat
from yarps_sim.combat.conduct import HINDERING, Conduct, KillOrder
from yarps_sim.combat.past import ENDING, PLAYED, as_it_ended, ending_number, past_stat, recalls
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FIGHT, FOES, PARTY, SIDES, Combat, Hazard, Numbers, Order, Orders, PartyCheck, Shape
from yarps_sim.combat.stat_names import BACK, DOOR_RANK, TIER_RANK, WAITING, gained_stat
from yarps_sim.games.api.occasion import CheckedAbility, Occasion
from yarps_sim.games.traits.library import Library
from yarps_sim.scenarios.encounters import Encounter, check_count, retreat_at
from yarps_sim.scenarios.groups import GroupEntry, head_count
from yarps_sim.scenarios.now.starting import is_still_rolled, places_in_play, resumed
from yarps_sim.scenarios.now.state import Now
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.targets import Aiming, Targeting, Targetings, quarry, targetings
from yarps_sim.scenarios.ties import acting_order, in_the_doorway, precedence

Pace = tuple[tuple[int, ...], int, Sequence[int]]  # a group's speed, its precedence, and its places


@lru_cache(maxsize=64)
def turn_orders(sides: tuple[tuple[Pace, ...], ...], ties: str, mirrored: bool) -> Orders:
    """Fastest first. Those tied are spread evenly through each other, or go side by side.

    Tied allies go by precedence. With `mirrored`, the groups of the side that the coin does not favour go in reverse.
    """

    def order(coin: int) -> Order:
        favoured = SIDES.index(ties) if ties in SIDES else coin
        moments = {}
        for side, paces in enumerate(sides):
            in_order = sorted(paces, key=lambda pace: pace[1], reverse=mirrored and side != favoured)
            for speed in {pace[0] for pace in paces}:
                tied = [place for pace, _, places in in_order if pace == speed for place in places]
                for k, place in enumerate(tied):
                    moment = Fraction(2 * k + 1, 2 * len(tied)) if ties in ("spread", "rolled") else 0
                    moments[side, place] = ([-part for part in speed], moment, side != favoured, k)
        return tuple(sorted(moments, key=moments.__getitem__))

    return order(PARTY), order(FOES)


def _ties_of_rolled_counts(shape: Shape, order: Order, now: Now | None) -> tuple[range, ...]:
    """The parts of the order in which the two sides are tied, and a rolled count decides how many are there."""
    found, start = [], 0
    for _, tied in groupby((shape.group_at[side][place] for side, place in order), lambda group: group.speed):
        groups = list(tied)
        if len({group.side for group in groups}) > 1 and any(is_still_rolled(group, now) for group in groups):
            found.append(range(start, start + len(groups)))
        start += len(groups)
    return tuple(found)


def _check_sizes(encounter: Encounter, sides: Sequence[Sequence[GroupEntry]]) -> None:
    sizes = [sum(group.sheet.count for group in groups) for groups in sides]
    check_count(sum(sizes))
    for side, groups in enumerate(sides):
        if side == PARTY and not head_count(encounter.sides[PARTY]) and any(one.sheet.conduct.npc for one in groups):
            raise InputError("the party needs at least one player's hero.", "party", syntax="Take `npc` off one.")
        if not head_count(encounter.sides[side]) and (side == PARTY or encounter.is_fight):
            syntax = f"It needs a count of 1 or more, under a heading like [{SIDES[side]}.Name]."
            raise InputError("nobody stands on this side.", SIDES[side], syntax=syntax)
        names = Counter(name for group in groups for name in group.member_names)
        if len(names) < sizes[side]:
            raise InputError(f"two combatants are called {names.most_common(1)[0][0]!r}. Rename one.", SIDES[side])


def _retreat(encounter: Encounter, side: int) -> float:
    """The share that makes the side leave. Where it means all of them, they are beaten anyway."""
    if not encounter.is_fight:
        return 0
    groups, share = encounter.sides[side], getattr(encounter.circumstances.retreat, SIDES[side]) or 0
    if any(group.sheet.conduct.comes_late or group.sheet.conduct.count_varies for group in groups):
        return share
    limit = retreat_at(encounter, side)
    return limit / head_count(groups) if 0 < limit < sum(group.sheet.count for group in groups) else 0


def _checks(encounter: Encounter, rules: Ruleset) -> dict[str, PartyCheck | Fraction]:
    """Each check by its name, which is its key without "_check"."""
    checks: dict[str, PartyCheck | Fraction] = {}
    for key, test in encounter.tests().items():
        name = key.removesuffix("_check")
        if isinstance(test, Fraction):
            checks[name] = test
            continue
        with at(key, "against"):
            difficulty = rules.game.difficulty(test.against, rules.rules)
        checks[name] = PartyCheck(name, fold(test.who) if fold(test.who) in ("each", "best") else test.who, difficulty)
    return checks


def _door_ranks(encounter: Encounter, side: int, placed: Sequence[combat.Group]) -> tuple[int, ...]:
    """Each member's rank for holding a doorway, by his place."""
    rank = {name: number for number, name in enumerate(in_the_doorway(encounter, side))}
    names = {place: group.member_name(place) for group in placed for place in group.places}
    return tuple(rank.get(names[place], len(rank)) for place in sorted(names))


def _tier_ranks(groups: Sequence[GroupEntry], ties: Mapping[str, int], targeting: Mapping[str, Targeting]) -> list[int]:
    """Each group's place within its tier of the enemy's kill orders. It is 0 for one that has a tier to itself."""
    shared = {name for picks in targeting.values() for tier in picks.tiers if len(tier) > 1 for name in tier}
    return ranks(ties[group.name] if group.name in shared else -1 for group in groups)


def check_same_reserves(first: Combat, later: Combat) -> None:
    """Losses are carried from one encounter to the next, so only gains may change how much the heroes have to lose."""
    mechanics, regulars = first.shape.mechanics, first.shape.regulars
    for stat in (mechanics.LIFE, *mechanics.CARRIED):
        before, now = (combat.starts(PARTY, f"full_{stat}")[:regulars] for combat in (first, later))
        if tuple(map(operator.add, before, later.starts(PARTY, gained_stat(f"full_{stat}")))) != now:
            name = stat.removesuffix("_left").replace("_", " ")
            raise InputError(f"one encounter cannot change the heroes' full {name}.", syntax="Put that under [rules].")


def _with_common_stats(
    groups: Sequence[GroupEntry],
    parts: Sequence[tuple[Conduct, Numbers]],
    shape: Shape,
    side: int,
    ties: Mapping[str, int],
    targeting: Mapping[str, Targeting],
    library: Library,
) -> list[Numbers]:
    """Adds the stats that the rules of any fight read, where they do. `targeting` is their enemies'."""
    enemies = [group.conduct for group in shape.groups[1 - side]]
    tactics = {item for conduct in enemies for item in conduct.target}
    orders = [order for one in enemies for order in (one.kill_order, *dict(one.kill_orders).values())]
    tactics |= {order.tactic for order in orders if isinstance(order, KillOrder)}
    has_checks = any(
        isinstance(check, PartyCheck | Hazard) for check in (shape.hazard, shape.avoid_check, shape.surprise_check)
    )
    picks_allies = has_checks or shape.words or any(conduct.special_attacks for conduct, _ in parts)
    columns: dict[str, Sequence[int]] = {}
    if any(tier_ranks := _tier_ranks(groups, ties, targeting)):
        columns[TIER_RANK] = tier_ranks
    if picks_allies or tactics & {"weakest", "strongest", HINDERING}:
        columns["precedence"] = [ties[group.name] for group in groups]
    if "first" in tactics or any(conduct.conjured for conduct, _ in parts):
        columns["listing"] = range(len(groups))
    if tactics & {"strongest", HINDERING}:
        columns["strength"] = ranks(-group.sheet.precedence[0] for group in groups)
    if shape.has_rolled_order:
        speeds = sorted({group.speed for group in shape.every_group}, reverse=True)
        columns["initiative"] = [group.sheet.speed[0] for group in groups]
        columns["slowness"] = [speeds.index(group.sheet.speed) for group in groups]
    traits = [*shape.conditions, *(trait for group in shape.every_group for trait in group.conduct.every_trait)]
    # A rest that may be passed over hands on what it renews, even if nobody has the trait here.
    traits += [library.traits[fold(name)] for name in shape.renewed if shape.only_if]
    counters = {trait.stat(name): start for trait in traits for name, start in trait.counters}
    counters |= {name: start for hook in shape.hooks for name, start in hook.counters}
    found = []
    for number, (group, (conduct, numbers)) in enumerate(zip(groups, parts, strict=True)):
        stats = {name: column[number] for name, column in columns.items()} | counters | numbers.stats
        if conduct.conjured or conduct.comes_late:
            stats["away"] = WAITING
        if conduct.back:
            stats[BACK] = 1
        if shape.words:
            scores = ((fold(name), score) for name, score in group.sheet.scores.items())
            stats |= {f"ability {name}": score for name, score in scores if name in shape.words}
        found.append(Numbers(stats, numbers.dice))
    return found


def _with_gains(
    encounter: Encounter, party: Sequence[GroupEntry], parts: Sequence[tuple[Conduct, Numbers]], occasion: Occasion
) -> list[tuple[Conduct, Numbers]]:
    """Adds how much each hero gains of what he carries through a day. In the first encounter he starts as he was."""
    rules, were = encounter.rules, [(fold(hero.name), hero.sheet) for hero in encounter.before_gains]
    mechanics, (old, _) = rules.game.cast(
        [were, []], rules.rules, replace(occasion, in_series=True, rest=None, checks=())
    )
    reserves = (mechanics.LIFE, *mechanics.CARRIED)
    before = {name: numbers.stats for (name, _), (_, numbers) in zip(were, old, strict=True)}
    found = []
    for hero, (conduct, numbers) in zip(party, parts, strict=True):
        stats = dict(numbers.stats)
        if conduct.is_carried and (was := before.get(fold(hero.name))):
            for name in (*(f"full_{reserve}" for reserve in reserves), *mechanics.FATAL):
                stats[gained_stat(name)] = stats.get(name, 0) - was.get(name, 0)
            stats |= {name: was.get(name, 0) for name in reserves if encounter.rest is None}
        found.append((conduct, Numbers(stats, numbers.dice)))
    return found


def _remembered(encounter: Encounter, given: Script | None) -> tuple[tuple[str, str], ...]:
    asked = [one.kept for one in recalls(given) if fold(one.name) == fold(encounter.name)] if given else []
    return tuple((kept, past_stat(encounter.name, kept)) for kept in sorted({*encounter.remembered, *asked}))


def _placed(side: int, groups: Sequence[GroupEntry], parts: Sequence[tuple[Conduct, Numbers]]) -> list[combat.Group]:
    """A side's groups in the scenario's order. Their places go by the order of their names, with guests last."""
    firsts, first = {}, 0
    for group in sorted(groups, key=lambda group: (group.sheet.conduct.guest, fold(group.name))):
        firsts[group.name], first = first, first + group.sheet.count
    return [
        combat.Group(fold(one.name), one.name, side, firsts[one.name], one.sheet.count, conduct, one.sheet.speed)
        for one, (conduct, _) in zip(groups, parts, strict=True)
    ]


def compile_encounter(
    encounter: Encounter,
    in_series: bool,
    given: Script | None = None,
    targeting: Targetings | None = None,
) -> Combat:
    """`given` is a condition to test at the fight's end. `targeting` takes the place of the encounter's own."""
    rules, circumstances, is_fight = encounter.rules, encounter.circumstances, encounter.is_fight
    objectives = {key: objective.when for key, objective in encounter.objectives().items()}
    wins, loses = objectives.get("wins"), objectives.get("loses")
    sides = [list(groups) for groups in encounter.present]
    taking_part = [len(groups) for groups in sides]
    for hero in encounter.sitting_out:
        conduct = replace(hero.sheet.conduct, sits_out=True)
        sides[PARTY].append(replace(hero, sheet=replace(hero.sheet, conduct=conduct)))
    _check_sizes(encounter, sides)
    conducts = [group.sheet.conduct for groups in sides for group in groups]
    conditions = encounter.conditions(rules.library)
    scripts = [script for conduct in conducts for script in conduct.scripts]
    scripts += [script for trait in conditions for _, script in trait.scripts]
    scripts += [script for script in (wins, loses, given, *encounter.conditions_beforehand().values()) if script]
    words = frozenset().union(*(script.words for script in scripts))
    on_dice = tuple(hook for hook in rules.hooks if hook.point == "die")
    hooks = tuple(hook for hook in rules.hooks if hook.point != "die")
    abilities = tuple(
        CheckedAbility(key.removesuffix("_check"), key, test.check)
        for key, test in encounter.tests().items()
        if not isinstance(test, Fraction)
    )
    heroes = (*sides[PARTY], *encounter.sides[PARTY], *encounter.replaced)
    occasion = Occasion(words, hooks, on_dice, in_series, encounter.rest, abilities, tuple(one.sheet for one in heroes))
    named = [[(fold(group.name), group.sheet) for group in groups] for groups in sides]
    mechanics, parts = rules.game.cast(named, rules.rules, occasion)
    if encounter.before_gains:
        parts = [_with_gains(encounter, sides[PARTY], parts[PARTY], occasion), parts[FOES]]

    placed = [_placed(side, sides[side], parts[side]) for side in (PARTY, FOES)]
    targeting, listed = targeting or targetings(encounter), []
    by_place: dict[tuple[int, str], tuple[int, ...]] = {}
    for name, said in encounter.past.items():
        ending, was_played = as_it_ended(said)
        by_place[FIGHT, past_stat(name, ENDING)] = (ending_number(ending),)
        by_place[FIGHT, past_stat(name, PLAYED)] = (int(was_played),)
    for side in (PARTY, FOES):
        aiming = Aiming(encounter, side, placed[1 - side])
        aimed = (
            replace(group, conduct=aiming.aimed(group.conduct, written.sheet, targeting[side].get(group.name)))
            for group, written in zip(placed[side], sides[side], strict=True)
        )
        listed.append(tuple(aimed))
        by_place |= {(1 - side, stat): order for order, stat in aiming.stats.items()}
        if is_fight and circumstances.frontage:
            by_place[side, DOOR_RANK] = _door_ranks(encounter, side, placed[side])
    ties, tie_break, surprised = rules.rules.initiative_ties, rules.rules.tie_break, circumstances.surprised
    if ties in SIDES and encounter.now and encounter.now.favoured is not None:
        ties = SIDES[encounter.now.favoured]  # what happened at the table counts over the ruling
    ranked = [precedence(encounter, side) for side in (PARTY, FOES)]
    paces = tuple(
        tuple(
            (group.speed, ranked[side][group.name], places_in_play(group, encounter.now))
            for group in listed[side]
            if not group.conduct.sits_out
        )
        for side in (PARTY, FOES)
    )
    speeds = [group.speed for groups in listed for group in groups for _ in range(min(group.count, 2))]
    by_name = [sorted(range(len(groups)), key=[group.first for group in groups].__getitem__) for groups in listed]
    party, foes = (tuple(listed[side][number] for number in by_name[side]) for side in (PARTY, FOES))
    checks, hazard = _checks(encounter, rules), None
    if (entry := encounter.hazard) and isinstance(check := checks["hazard"], PartyCheck):
        hazard = Hazard(check, entry.harms == "all", entry.damage, entry.tries, entry.needs)
    is_of_the_file = bool(loses) and "loses" not in encounter.own_keys
    shape = Shape(
        mechanics,
        (party, foes),
        conditions,
        hooks,
        surprised=SIDES.index(surprised) if surprised in SIDES and is_fight else None,
        surprised_if=encounter.conditions_beforehand().get("surprised_if"),
        surprise_check=checks.get("surprise"),
        avoid_check=checks.get("avoid"),
        wins=wins,
        loses=loses,
        loses_is_of_the_file=is_of_the_file and ("avoid" in checks or circumstances.goes_on),
        quarry=tuple(quarry(encounter)),
        acting_orders=(acting_order(encounter, PARTY), acting_order(encounter, FOES)),
        frontage=(circumstances.frontage or 0) if is_fight else 0,
        retreat=((_retreat(encounter, PARTY),), (_retreat(encounter, FOES),)),
        distance=circumstances.distance,
        line_holds=rules.rules.line_holds if any(conduct.back for conduct in conducts) else 0,
        rolled_ties=ties == "rolled" and len(set(speeds)) < len(speeds) and len(speeds) > 2 and is_fight,
        in_series=in_series,
        follows=encounter.rest is not None,
        lasting=encounter.lasting(rules.library) if in_series else (),
        renewed=encounter.renewed,
        only_if=circumstances.only_if,
        goes_on=circumstances.goes_on,
        may_follow_a_defeat=encounter.may_follow_a_defeat,
        has_gains=bool(encounter.before_gains),
        remembered=_remembered(encounter, given),
        hazard=hazard,
        given=given,
    )
    numbers = [
        _with_common_stats(sides[side], parts[side], shape, side, ranked[side], targeting[1 - side], rules.library)
        for side in (PARTY, FOES)
    ]
    of_party, of_foes = (tuple(numbers[side][number] for number in by_name[side]) for side in (PARTY, FOES))
    orders = turn_orders(paces, ties, tie_break == "strength")
    if not is_fight:
        orders = (orders[PARTY], orders[PARTY])
    respread = _ties_of_rolled_counts(shape, orders[PARTY], encounter.now) if ties == "spread" else ()
    in_order = listed[PARTY][: taking_part[PARTY]], listed[FOES]
    plain = Combat(shape, (of_party, of_foes), orders, rules.rules.max_rounds, in_order, respread, by_place)
    return resumed(plain, encounter.now, encounter.is_later) if encounter.now else plain
