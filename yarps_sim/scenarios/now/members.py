"""Reading what `[now]` says of each member: what he has left, whether he stands, and whether he has come."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, unknown
from yarps_sim.combat.conduct import Conduct
from yarps_sim.combat.moment import LIFE_IS_KNOWN
from yarps_sim.combat.scripts.checking import PASSED_OVER
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.tracker import Company, Tracked
from yarps_sim.games.api.validation import as_table, known_keys, read_switch, read_whole
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.now.state import AWAITED, DEAD, DOWN, FLED, LEFT_OUT, STANDING, MemberNow
from yarps_sim.scenarios.now.traits import as_a_round_starts, read_conditions, read_counters, read_limits
from yarps_sim.scenarios.possible_values import holds_after
from yarps_sim.scenarios.unknown_names import names_of

SWITCHES = ("acted", DOWN, DEAD, FLED, "here", "engaged", "swooped", PASSED_OVER)
MEMBER_KEYS = (*SWITCHES, "arrives", "conditions", "counters", "uses", "ready_in")


@dataclass(frozen=True)
class _Said:
    """One member, with all that is said of him and of his group."""

    tracked: Tracked
    group: GroupEntry
    side: int
    key: str  # the last under which anything is said of him, and so where an error is reported
    given: Table
    is_named: bool  # by his own name

    @property
    def conduct(self) -> Conduct:
        return self.group.sheet.conduct


def groups_of(encounter: Encounter, side: int) -> list[GroupEntry]:
    """Those who sit an encounter out still have their losses."""
    return [*encounter.present[side], *(encounter.sitting_out if side == PARTY else ())]


def _read_keys(written: object, keys: Sequence[str]) -> Table:
    if not isinstance(written, dict):
        raise InputError(f"{shown(written)} should say how they stand.", syntax="Write a table, as in { dead = true }.")
    given = known_keys(written, keys)
    for key in given.keys() & set(SWITCHES):
        with at(key):
            given[key] = read_switch(given[key])
    return given


def _written_side(table: Table, encounter: Encounter, side: int) -> Iterator[_Said]:
    game, groups = encounter.rules.game, groups_of(encounter, side)
    keys, known = (*game.tracker.keys(game.mechanics), *MEMBER_KEYS), names_of(groups)
    folded, by_name = set(map(fold, known)), {}
    # The only one of a group is also its first, so that a change of the count can go down to 1.
    firsts = {one.name: f"{one.name} 1" for one in groups if fold(f"{one.name} 1") not in folded}
    folded |= set(map(fold, firsts.values()))
    with at(SIDES[side]):
        for name, written in as_table(table.get(SIDES[side], {})).items():
            if fold(name) not in folded:
                error = unknown("combatant", name, known, name)
                if find(name, names_of(groups_of(encounter, 1 - side))):
                    error.hint = f"They belong under [now.{SIDES[1 - side]}]."
                raise error
            with at(name):
                by_name[fold(name)] = _read_keys(written, keys)
    for group in groups:
        for name in group.member_names:
            own = [key for key in (name, firsts.get(name)) if key and fold(key) in by_name]
            key = own[-1] if own else group.name
            given = merge(by_name.get(fold(group.name), {}), by_name.get(fold(key), {}))
            yield _Said(Tracked(name, group.sheet), group, side, key, given, bool(own))


def _is_taken_away(member: _Said) -> bool:
    """Said of a whole group that comes later, `here = false` means only that it has not come."""
    conduct = member.conduct
    may_come = (conduct.comes_late or conduct.conjured) and not member.is_named
    return conduct.count_varies and member.given.get("here") is False and not may_come


def _is_there_today(members: Sequence[_Said], past: Mapping[str, str]) -> bool | None:
    """What is said of a group settles its `only_if`. None if that is left to the heroes' state, or to dice."""
    only_if = members[0].conduct.only_if
    if not only_if or any((one.is_named or one.given.get("here")) and not _is_taken_away(one) for one in members):
        return True
    return False if all(map(_is_taken_away, members)) else holds_after(only_if, past)


def _counted_in(members: Sequence[_Said]) -> int:
    """How many of a group that is there today are sure not to be left out by the roll of its count."""
    conduct = members[0].conduct
    if not conduct.rolled_count or any(map(_is_taken_away, members)):
        return len(members)
    comes_later = conduct.comes_late or conduct.conjured
    sure = [n for n, one in enumerate(members, 1) if one.is_named or (one.given.get("here") and not comes_later)]
    return max([0, conduct.rolled_count.bounds[0], *sure])


class MemberReader:
    def __init__(self, table: Table, encounter: Encounter, number: int) -> None:
        """`number` is the round's."""
        self.encounter, self.round, self.game = encounter, number, encounter.rules.game
        self.written = [list(_written_side(table, encounter, side)) for side in (PARTY, FOES)]
        self.is_under_way = any(member.given.get("acted") for side in self.written for member in side)
        self.has_begun = number > 1 or self.is_under_way
        self.traits = [
            [trait for group in groups_of(encounter, side) for trait in group.sheet.conduct.every_trait]
            for side in (PARTY, FOES)
        ]
        self.conditions = encounter.conditions(encounter.rules.library)
        every = (*self.traits[PARTY], *self.traits[FOES], *self.conditions)
        assigned = frozenset(name for trait in every for _, script in trait.scripts for name in script.stats_assigned)
        tracked = [[member.tracked for member in side] for side in self.written]
        self.companies = [Company(tracked[side], tracked[1 - side], assigned) for side in (PARTY, FOES)]
        self.shared: dict[str, int] = {}
        self.melee_against = [0, 0]

    def sources(self, side: int) -> list[Sequence[Trait]]:
        """What can have given one of that side a condition, the likeliest first."""
        return [self.traits[1 - side], self.traits[side], self.conditions]

    def _fate(self, member: _Said) -> str:
        """Whether he is STANDING, DOWN or DEAD. His life is made to agree."""
        stats, given, life = member.tracked.stats, member.given, self.game.life
        at_death = self.game.tracker.life_when_dead(member.group.sheet)
        if given.get(DEAD) or given.get(DOWN):
            if stats.get(life, 0) > 0 and given.keys() & self._life_keys(member):
                state = DEAD if given.get(DEAD) else DOWN
                raise InputError(f"they cannot be {state} with {stats[life]} left.", state)
            stats[life] = min(stats.get(life, 0), (at_death or 0) if given.get(DEAD) else 0)
        if life not in stats:
            return STANDING
        if member.conduct.rolled_life:
            stats[LIFE_IS_KNOWN] = 1
        is_dead = given.get(DEAD) or (at_death is not None and stats[life] <= at_death)
        for state, holds in ((DEAD, is_dead), (DOWN, stats[life] <= 0)):
            if holds and given.get(state) is False:
                raise InputError(f"with {stats[life]} left they are {state}.", state)
        if is_dead:
            stats["slain"] = 1
            return DEAD
        return DOWN if stats[life] <= 0 else STANDING

    def _life_keys(self, member: _Said) -> set[str]:
        """The keys that say how much life he has left, as against how much was rolled for him."""
        return {self.game.life} if member.conduct.rolled_life else set(self.game.tracker.keys(self.game.mechanics))

    def _due(self, member: _Said) -> int | None:
        if member.given.get("arrives", False) is False:
            return None
        with at("arrives"):
            if not (member.conduct.comes_late or member.conduct.conjured):
                raise InputError("they are in the fight from its start.", hint="Give them `arrives` on their own side.")
            return read_whole(member.given["arrives"], 1, limits.ROUNDS)

    def _has_come(self, member: _Said, due: int | None, fate: str) -> bool:
        given, conduct = member.given, member.conduct
        latest = due
        if due is None and not conduct.conjured and isinstance(conduct.arrives, int | Dice):
            latest = conduct.arrives if isinstance(conduct.arrives, int) else conduct.arrives.bounds[1]
        # Those who are due in a round that is about to start join as it does.
        must_have = latest is not None and latest <= max(1, self.round - (not self.is_under_way))
        shows_it = fate != STANDING or given.get(FLED) or given.get("acted")
        if given.get("here") is False and (must_have or shows_it):
            hint = "Say that they have `fled`, or give a later round as `arrives`." if conduct.comes_late else ""
            raise InputError("they are in the fight by now.", "here", hint=hint or "Say that they have `fled`.")
        return bool(must_have or shows_it or given.get("here") or not self.encounter.is_fight)

    def _state(self, member: _Said, due: int | None) -> str:
        fate, given = self._fate(member), member.given
        if _is_taken_away(member):
            return LEFT_OUT
        if given.get(FLED):
            if fate != STANDING:
                raise InputError(f"one who is {fate} cannot have fled.", FLED)
            return FLED
        return fate if self._has_come(member, due, fate) else AWAITED

    def _read_counters(self, member: _Said, conditions: Sequence[Trait]) -> None:
        traits, stats = [*member.conduct.every_trait, *conditions], member.tracked.stats
        for trait in traits if self.is_under_way else ():
            stats.update(as_a_round_starts(trait))
        with at("counters"):
            for trait, name, value in read_counters(member.given.get("counters", {}), traits):
                if name in dict(trait.counters):
                    stats[trait.stat(name)] = value
                else:
                    self.shared[trait.shared_stat(name, member.side)] = value - dict(trait.shared)[name]

    def _read_reach(self, member: _Said, state: str, due: int | None) -> None:
        """One who fights in melee is taken to have done so in his last turn."""
        given, conduct, stats = member.given, member.conduct, member.tracked.stats
        stats.update({key: 1 for key in ("engaged", PASSED_OVER) if given.get(key)})
        last_turn = self.round - (not given.get("acted"))
        earliest = max(self.encounter.circumstances.distance + 1, due or conduct.earliest_round)
        has_closed = conduct.fights_in_melee and last_turn >= earliest
        if conduct.flies and given.get("swooped", has_closed and state != AWAITED):
            stats["swooped"] = 1 if self.is_under_way and not given.get("acted") else 2
        if given.get("acted") and has_closed and state != DOWN and not (conduct.back or conduct.special_attacks):
            self.melee_against[1 - member.side] += conduct.melee_swings

    def _member(self, member: _Said, is_counted_in: bool) -> MemberNow:
        given, tracked, library = member.given, member.tracked, self.encounter.rules.library
        if given.get("acted") and not self.encounter.is_fight:
            raise InputError("this encounter is no fight, so nobody has turns in it.", "acted")
        own = {key: value for key, value in given.items() if key not in MEMBER_KEYS}
        self.game.tracker.read(tracked, own, self.companies[member.side])
        due = self._due(member)
        state = self._state(member, due)
        with at("conditions"):
            ailments = read_conditions(given.get("conditions", {}), library, self.sources(member.side))
        self._read_counters(member, [*self.conditions, *(library.traits[one.name] for one in ailments)])
        tracked.stats.update(read_limits(given, member.conduct, self.round))
        self._read_reach(member, state, due)
        due = due if state == AWAITED else None
        name, key = tracked.name, member.key if member.is_named else tracked.name
        return MemberNow(name, member.group.name, state, tracked.stats, ailments, is_counted_in, due, given, key)

    def side(self, side: int) -> dict[str, MemberNow]:
        by_group: dict[str, list[_Said]] = {}
        for member in self.written[side]:
            by_group.setdefault(member.group.name, []).append(member)
        found = {}
        for members in by_group.values():
            is_there = _is_there_today(members, self.encounter.past)
            sure = _counted_in(members) if is_there else 0
            for number, member in enumerate(members):
                with at(SIDES[side], member.key):
                    read = self._member(member, number < sure)
                if is_there is False:
                    read = MemberNow(read.name, read.group, LEFT_OUT, {}, {}, True, None, {"here": False}, read.key)
                found[read.name] = read
        return found
