"""The rows of the records, as columns of numbers. Names are codes until a frame is made of them."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.draws import STRETCH
from yarps_sim.engine.frame import Heard
from yarps_sim.engine.listeners import Record
from yarps_sim.engine.simulate import play
from yarps_sim.fighting.combat import FOES, OUTCOMES, PARTY, SIDES, Member, Plan

Columns = dict[str, Ints]
TABLES = ("fights", "combatants", "rounds", "attacks")
NEVER = -1  # in `fell_in`
ACCOUNTS = ("flags", "fell_in", "dealt", "taken")
FLAGS = {"took_part": 1, "down": 2, "dead": 4}


def _members(plan: Plan) -> list[tuple[int, Member]]:
    """Each with the number of his encounter."""
    return [(number, member) for number, combat in enumerate(plan) for side in combat.sides for member in side]


def categories(plan: Plan, encounters: Sequence[str] = ()) -> dict[str, list[str]]:
    """What the codes of each column stand for."""
    groups = [group for combat in plan for side in combat.listed for group in side]
    attacks = (attack for group in groups for attack in (*group.conduct.every_attack, *group.conduct.special_attacks))
    names = list(dict.fromkeys(member.name for _, member in _members(plan)))
    return {
        "name": names,
        "attacker": names,
        "target": names,
        "group": list(dict.fromkeys(group.name for group in groups)),
        "weapon": list(dict.fromkeys(attack.name for attack in attacks)),
        "side": list(SIDES),
        "outcome": list(OUTCOMES),
        "encounter": list(encounters),
    }


def _codes(plan: Plan) -> dict[str, dict[str, int]]:
    return {column: {name: code for code, name in enumerate(names)} for column, names in categories(plan).items()}


def joined(pieces: Sequence[Columns]) -> Columns:
    if len(pieces) == 1:
        return pieces[0]
    return {name: np.concatenate([piece[name] for piece in pieces], axis=-1) for name in pieces[0]}


class _Table:
    kinds: Collection[str] = ()

    def __init__(self, plan: Plan, fights: range) -> None:
        self.plan, self.fights, self.first = plan, fights, fights.start % STRETCH
        self.codes = _codes(plan)

    def hear(self, encounter: int, event: Heard) -> None:
        raise NotImplementedError

    def columns(self, record: Record) -> Columns:
        raise NotImplementedError


class _Fights(_Table):
    kinds = ("ended",)

    def __init__(self, plan: Plan, fights: range) -> None:
        super().__init__(plan, fights)
        self.last = np.zeros(len(fights), np.int8)

    def hear(self, encounter: int, event: Heard) -> None:
        if encounter:
            self.last[event.fights - self.first] = encounter

    def columns(self, record: Record) -> Columns:
        return {
            "fight": np.arange(self.fights.start, self.fights.stop, dtype=np.int32),
            "encounter": self.last,
            "outcome": record.outcome,
            "rounds": record.rounds,
            "down": record.fallen.astype(np.int32),
            "dead": record.deaths.astype(np.int32),
            "wipe": record.wiped,
        }


class _Combatants(_Table):
    """Its columns stay packed, for `unpacked`: a row for each member, in the narrow type that the engine gave."""

    kinds = ("accounts",)

    def __init__(self, plan: Plan, fights: range) -> None:
        super().__init__(plan, fights)
        self.rows = {(number, member.side, member.place): row for row, (number, member) in enumerate(_members(plan))}
        self.facts: Columns = {fact: np.zeros((len(self.rows), len(fights)), np.int8) for fact in ACCOUNTS}

    def hear(self, encounter: int, event: Heard) -> None:
        side, lanes = SIDES.index(event.facts["side"]), (event.fights - self.first).astype(np.intp)
        members = self.plan[encounter].shape.size(side)
        # One scatter for the three flags, as a scatter costs more than all the arithmetic.
        told = {**event.facts, "flags": sum(event.facts[name].astype(np.int8) * bit for name, bit in FLAGS.items())}
        for fact, kept in self.facts.items():
            if told[fact].itemsize > kept.itemsize:
                kept = self.facts[fact] = kept.astype(told[fact].dtype)
            for place, values in enumerate(np.broadcast_to(told[fact].astype(kept.dtype), (members, lanes.size))):
                kept[self.rows[encounter, side, place]][lanes] = values

    def columns(self, record: Record) -> Columns:
        return {"fight": np.arange(self.fights.start, self.fights.stop, dtype=np.int32), **self.facts}


def unpacked(plan: Plan, packed: Columns) -> Columns:
    """The columns of `combatants`, without those whom a rolled count left out, or whom a day never met."""
    members, codes = _members(plan), _codes(plan)
    each = {
        "encounter": [number for number, _ in members],
        "name": [codes["name"][member.name] for _, member in members],
        "group": [codes["group"][member.group.name] for _, member in members],
        "side": [member.side for _, member in members],
    }
    columns = {"fight": packed["fight"].repeat(len(members))}
    for name, own in each.items():
        columns[name] = np.tile(np.array(own, np.int8 if max(own) < 127 else np.int32), packed["fight"].size)
    flags = packed["flags"].T.ravel()
    columns |= {name: flags & bit != 0 for name, bit in FLAGS.items()}
    columns |= {name: packed[name].T.astype(np.int32, order="C").ravel() for name in ACCOUNTS if name != "flags"}
    took_part = columns.pop("took_part")
    return columns if took_part.all() else {name: column[took_part] for name, column in columns.items()}


class _Events(_Table):
    """A row for each event, in the order of its fight."""

    def __init__(self, plan: Plan, fights: range) -> None:
        super().__init__(plan, fights)
        self.pieces: list[Columns] = []

    def add(self, encounter: int, event: Heard, facts: dict[str, Ints | int]) -> None:
        size, facts = event.fights.size, {"encounter": encounter, "round": event.round, **facts}
        numbers = event.fights.astype(np.int32) + (self.fights.start - self.first)
        self.pieces.append({"fight": numbers, **{name: np.full(size, fact, np.int32) for name, fact in facts.items()}})

    def columns(self, record: Record) -> Columns:
        if not self.pieces:
            return {}
        columns = joined(self.pieces)
        order = columns["fight"].argsort(kind="stable")
        return {name: column.take(order) for name, column in columns.items()}


class _Rounds(_Events):
    kinds = ("round",)

    def hear(self, encounter: int, event: Heard) -> None:
        if event.round:
            names = [f"{side}_{fact}" for fact in ("standing", "life", "full") for side in SIDES]
            self.add(encounter, event, {name: event.facts[name] for name in names})


class _Attacks(_Events):
    kinds = ("attack",)

    def __init__(self, plan: Plan, fights: range) -> None:
        super().__init__(plan, fights)
        self.names = {
            (number, side): np.array(
                [
                    self.codes["name"][group.member_name(place)]
                    for place, group in enumerate(combat.shape.group_at[side])
                ]
            )
            for number, combat in enumerate(plan)
            for side in (PARTY, FOES)
        }
        # What a game tells of single reserves differs from attack to attack, so it has no column.
        self.left_out = ("weapon", *(f"{stat}_" for stat in plan[0].shape.mechanics.WORN))

    def hear(self, encounter: int, event: Heard) -> None:
        assert event.actor and event.target
        attacker, target = (self.names[encounter, side].take(place) for side, place in (event.actor, event.target))
        facts: dict[str, Ints | int] = {"attacker": attacker, "side": event.actor[0], "target": target}
        if "weapon" in event.facts:
            facts["weapon"] = self.codes["weapon"][event.facts["weapon"]]
        facts |= {name: fact for name, fact in event.facts.items() if not name.startswith(self.left_out)}
        self.add(encounter, event, facts)


def _tables(names: Sequence[str], plan: Plan, fights: range) -> list[_Table]:
    kinds = dict(zip(TABLES, (_Fights, _Combatants, _Rounds, _Attacks), strict=True))
    return [kinds[name](plan, fights) for name in names]


def record(what: tuple[Plan, Sequence[str]], seed: int, stretch: range) -> list[Columns]:
    """The tables of those names. One that has no rows has no columns either."""
    plan, names = what
    played = play(plan, seed, stretch, follow=True, listen=partial(_tables, names, plan, stretch))
    assert played.record
    return [table.columns(played.record) for table in played.listeners if isinstance(table, _Table)]
