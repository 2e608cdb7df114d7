"""The rows of the records, as columns of numbers. Names are codes until a frame is made of them."""

from collections.abc import Collection, Sequence

import numpy as np

from yarps_sim.base.arrays import Ints, narrowest
from yarps_sim.combat.shape import FOES, OUTCOMES, PARTY, SIDES, Member, Schedule
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.runtime.frame import Heard
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.play import play
from yarps_sim.stats.conditions import ENDINGS

Columns = dict[str, Ints]
NEVER = -1  # in `fell_in`
ACCOUNTS = ("flags", "fell_in", "dealt", "taken")
FLAGS = {"took_part": 1, "down": 2, "dead": 4}


def _members(schedule: Schedule) -> list[tuple[int, Member]]:
    """Every member of the schedule, with the number of the encounter."""
    return [(number, member) for number, combat in enumerate(schedule) for side in combat.sides for member in side]


def categories(schedule: Schedule, encounters: Sequence[str] = ()) -> dict[str, list[str]]:
    """What the codes of each column stand for."""
    groups = [group for combat in schedule for side in combat.listed for group in side]
    attacks = (attack for group in groups for attack in (*group.conduct.every_attack, *group.conduct.special_attacks))
    names = list(dict.fromkeys(member.name for _, member in _members(schedule)))
    return {
        "name": names,
        "attacker": names,
        "target": names,
        "group": list(dict.fromkeys(group.name for group in groups)),
        "weapon": list(dict.fromkeys(attack.name for attack in attacks)),
        "side": list(SIDES),
        "outcome": list(OUTCOMES),
        "ending": list(ENDINGS),
        "encounter": list(encounters),
    }


def _codes(schedule: Schedule) -> dict[str, dict[str, int]]:
    return {column: {name: code for code, name in enumerate(names)} for column, names in categories(schedule).items()}


def joined(pieces: Sequence[Columns]) -> Columns:
    if len(pieces) <= 1:
        return pieces[0] if pieces else {}
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


class _Table:
    kinds: Collection[str] = ()

    def __init__(self, schedule: Schedule, fights: range) -> None:
        self.schedule, self.fights, self.first = schedule, fights, fights.start % STRETCH
        self.codes = _codes(schedule)

    def hear(self, encounter: int, event: Heard) -> None:
        raise NotImplementedError

    def columns(self, record: Record | None) -> Columns:
        raise NotImplementedError


class _Fights(_Table):
    kinds = ("ended",)

    def __init__(self, schedule: Schedule, fights: range) -> None:
        super().__init__(schedule, fights)
        self.last = np.zeros(len(fights), np.int8)

    def hear(self, encounter: int, event: Heard) -> None:
        if encounter:
            self.last[event.fights - self.first] = encounter

    def columns(self, record: Record | None) -> Columns:
        assert record
        return {
            "fight": np.arange(self.fights.start, self.fights.stop, dtype=np.int32),
            "encounter": self.last,
            "outcome": record.outcome,
            "ending": record.ending,
            "rounds": record.rounds,
            "down": record.fallen,
            "dead": record.deaths,
            "wipe": record.wiped,
        }


class _Combatants(_Table):
    """The combatants table, packed by fight, member and account in the narrowest type. See `unpacked`."""

    kinds = ("accounts",)

    def __init__(self, schedule: Schedule, fights: range) -> None:
        super().__init__(schedule, fights)
        self.seats = {
            (number, member.side, member.place): seat for seat, (number, member) in enumerate(_members(schedule))
        }
        self.accounts: Ints = np.zeros((len(fights), len(self.seats), len(ACCOUNTS)), np.int8)

    def hear(self, encounter: int, event: Heard) -> None:
        side, lanes = SIDES.index(event.facts["side"]), (event.fights - self.first).astype(np.intp)
        told = {**event.facts, "flags": sum(event.facts[name].astype(np.int8) * bit for name, bit in FLAGS.items())}
        widest = np.result_type(self.accounts, *(told[name] for name in ACCOUNTS))
        self.accounts = self.accounts.astype(widest, copy=False)
        block = np.empty((self.schedule[encounter].shape.size(side), lanes.size, len(ACCOUNTS)), widest)
        for number, name in enumerate(ACCOUNTS):
            block[..., number] = told[name]
        # A member's accounts are put in their place as one item, since that costs more than all the arithmetic.
        item = f"V{len(ACCOUNTS) * widest.itemsize}"
        for place, accounts in enumerate(block.view(item)[..., 0]):
            if (seat := self.seats.get((encounter, side, place))) is not None:  # a hero may sit it out
                self.accounts.view(item)[:, seat, 0][lanes] = accounts

    def columns(self, record: Record | None) -> Columns:
        return {"fight": np.arange(self.fights.start, self.fights.stop, dtype=np.int32), "accounts": self.accounts}


def unpacked(schedule: Schedule, table: str, packed: Columns) -> Columns:
    """The columns as a frame has them, with every number in 32 bits."""
    columns, codes = _each_combatant(schedule, packed) if table == "combatants" else packed, categories(schedule)
    return {
        name: column if name in codes or column.dtype == bool else column.astype(np.int32, copy=False)
        for name, column in columns.items()
    }


def _each_combatant(schedule: Schedule, packed: Columns) -> Columns:
    """Unpack to a row for each combatant who took part in a fight."""
    members, codes = _members(schedule), _codes(schedule)
    each = {
        "encounter": [number for number, _ in members],
        "name": [codes["name"][member.name] for _, member in members],
        "group": [codes["group"][member.group.name] for _, member in members],
        "side": [member.side for _, member in members],
    }
    columns = {"fight": packed["fight"].repeat(len(members))}
    for name, member_codes in each.items():
        columns[name] = np.tile(np.array(member_codes, narrowest(max(member_codes))), packed["fight"].size)
    accounts = dict(zip(ACCOUNTS, packed["accounts"].reshape(-1, len(ACCOUNTS)).T, strict=True))
    flags = accounts.pop("flags").astype(np.int8)
    columns |= {name: flags & bit != 0 for name, bit in FLAGS.items()}
    columns |= accounts
    took_part = columns.pop("took_part")
    return columns if took_part.all() else {name: column[took_part] for name, column in columns.items()}


def _narrowed(fact: Ints | int) -> Ints:
    """A fact as a narrow array. Arrays are copied, since the engine may reuse them."""
    return np.array(fact, narrowest(fact)) if isinstance(fact, int) else fact.copy()


class _Events(_Table):
    """A row for each event, in the order of its fight. Its columns keep the narrow types that the engine gave."""

    def __init__(self, schedule: Schedule, fights: range) -> None:
        super().__init__(schedule, fights)
        self.pieces: list[Columns] = []

    def add(self, encounter: int, event: Heard, facts: dict[str, Ints | int]) -> None:
        size, facts = event.fights.size, {"encounter": encounter, "round": event.round, **facts}
        numbers = event.fights.astype(np.int32) + (self.fights.start - self.first)
        told = {name: np.broadcast_to(_narrowed(fact), size) for name, fact in facts.items()}
        self.pieces.append({"fight": numbers, **told})

    def _column(self, name: str) -> Ints:
        """Join one column, removing it from the pieces so that the table is never in memory twice."""
        return np.concatenate([piece.pop(name) for piece in self.pieces])

    def columns(self, record: Record | None) -> Columns:
        if not self.pieces:
            return {}
        fights = self._column("fight")
        order = fights.argsort(kind="stable")
        return {"fight": fights.take(order)} | {name: self._column(name).take(order) for name in list(self.pieces[0])}


class _Rounds(_Events):
    kinds = ("round",)

    def hear(self, encounter: int, event: Heard) -> None:
        if event.round:
            names = [f"{side}_{fact}" for fact in ("standing", "life", "full") for side in SIDES]
            self.add(encounter, event, {name: event.facts[name] for name in names})


class _Endings(_Events):
    """A row for each encounter that is played, since a day that branches can have several defeats."""

    kinds = ("ended",)

    def hear(self, encounter: int, event: Heard) -> None:
        names = {"outcome": "outcome", "ending": "ending", "down": "fallen", "dead": "deaths"}
        self.add(encounter, event, {column: event.facts[fact] for column, fact in names.items()})
        del self.pieces[-1]["round"]


class _Attacks(_Events):
    kinds = ("attack",)

    def __init__(self, schedule: Schedule, fights: range) -> None:
        super().__init__(schedule, fights)
        self.names = {
            (number, side): np.array(
                [
                    self.codes["name"].get(group.member_name(place), 0)
                    for place, group in enumerate(combat.shape.group_at[side])
                ],
                narrowest(len(self.codes["name"])),
            )
            for number, combat in enumerate(schedule)
            for side in (PARTY, FOES)
        }
        # What a game tells of single reserves differs from attack to attack, so it has no column.
        self.left_out = ("weapon", *(f"{stat}_" for stat in schedule[0].shape.mechanics.WORN))

    def hear(self, encounter: int, event: Heard) -> None:
        assert event.actor and event.target
        attacker, target = (self.names[encounter, side].take(place) for side, place in (event.actor, event.target))
        facts: dict[str, Ints | int] = {"attacker": attacker, "side": event.actor[0], "target": target}
        if "weapon" in event.facts:
            facts["weapon"] = self.codes["weapon"][event.facts["weapon"]]
        facts |= {name: fact for name, fact in event.facts.items() if not name.startswith(self.left_out)}
        self.add(encounter, event, facts)


TABLES = {"fights": _Fights, "combatants": _Combatants, "rounds": _Rounds, "attacks": _Attacks, "endings": _Endings}


def record(name: str, schedule: Schedule, seed: int, stretch: range) -> Columns:
    """Play the fights, and return the named table's columns. A table without rows has no columns."""
    played = play(schedule, seed, stretch, follow=name == "fights", listen=lambda: [TABLES[name](schedule, stretch)])
    (table,) = played.listeners
    assert isinstance(table, _Table)
    return table.columns(played.record)
