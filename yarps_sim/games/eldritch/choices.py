"""What a table decides in Eldritch: which spells to cast and when, whether to disarm, and which pool to use."""

import re
from collections import Counter
from collections.abc import Iterator

from yarps_sim.base.names import Table, as_list, fold, get
from yarps_sim.games.api.choices import IN_ANY_GAME, Choice, Surroundings
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.eldritch.sheet.entry import EldritchEntry
from yarps_sim.stats.conditions import read_share
from yarps_sim.stats.phrases import listed

MOST_SPELLS = 10  # of one caster's list, that are moved or timed
CROWDS = (2, 3, 5, 8)  # enemies, for whom an area may be saved
HEALING_POINTS = (0.25, 0.5, 0.75)
_CROWD = re.compile(r"\s*me\.enemies\s*>=\s*(\d+)\s*")
Spells = list[Table]


def _name(spell: Table) -> str:
    return str(spell.get("name") or spell["effect"])


def _crowd(spell: Table) -> int | None:
    """How many enemies a spell waits for. None if it has some other condition, which may be a rule of the spell."""
    if "when" not in spell:
        return 1
    found = _CROWD.fullmatch(str(spell["when"]))
    return int(found[1]) if found else None


def _timings(spell: Table, enemies: int) -> Iterator[Table]:
    """The spell, to be cast at other times."""
    effect = fold(spell["effect"])
    if effect == "restore":
        yield from (spell | {"heal_below": share} for share in HEALING_POINTS)
    is_area = "targets" in spell or fold(str(spell.get("attack_kind"))) == "area"
    if effect == "harm" and is_area and _crowd(spell) is not None:
        yield {key: value for key, value in spell.items() if key != "when"}
        yield from (spell | {"when": f"me.enemies >= {crowd}"} for crowd in CROWDS if crowd <= enemies)


def _without(spells: Spells, number: int) -> Spells:
    return spells[:number] + spells[number + 1 :]


class Casting(Choice):
    key = "spells"

    def value(self, entry: Table, sheet: Sheet) -> Spells:
        """Each spell as a table. Those that share a name are numbered, so that they can be told apart once moved."""
        assert isinstance(sheet.entry, EldritchEntry)
        if not sheet.entry.spells:
            return []
        written = get(entry, self.key)
        if isinstance(written, str):
            written = [{"effect": spell.effect} for spell in sheet.entry.spells]
        spells = [{fold(key): value for key, value in spell.items()} for spell in as_list(written)]
        names = Counter(map(_name, spells))
        return [
            spell | {"name": f"{_name(spell)} (spell {number})"} if names[_name(spell)] > 1 else spell
            for number, spell in enumerate(spells, 1)
        ]

    def first_thoughts(self, value: Spells) -> Iterator[tuple[str, Spells]]:
        for number, spell in enumerate(value[1:MOST_SPELLS], 1):
            yield f"cast {_name(spell)} first", [spell, *_without(value, number)]

    def alternatives(self, value: Spells, around: Surroundings) -> Iterator[Spells]:
        yield from (spells for _, spells in self.first_thoughts(value))
        for number, spell in enumerate(value[:MOST_SPELLS]):
            before, after = value[:number], value[number + 1 :]
            yield before + after
            if after:
                yield [*before, after[0], spell, *after[1:]]
            yield from ([*before, timed, *after] for timed in _timings(spell, around.enemies) if timed != spell)
        if value:
            yield []

    def phrases(self, before: Spells, after: Spells) -> list[str]:
        if not after:
            return ["cast no spells"]
        was, names = {_name(spell): spell for spell in before}, list(map(_name, after))
        phrases = []
        if names != [name for name in was if name in names]:
            phrases.append(f"put the spells in the order {', '.join(names)}")
        if left_out := [name for name in was if name not in names]:
            phrases.append(f"leave out {listed(left_out, MOST_SPELLS)}")
        for name, spell in zip(names, after, strict=True):
            if spell.get("heal_below") != was[name].get("heal_below"):
                phrases.append(f"cast {name} on anyone under {read_share(spell['heal_below']):.0%} Toughness")
            if spell.get("when") != was[name].get("when"):
                crowd = f"only at {_crowd(spell)} or more enemies" if "when" in spell else "at any number of enemies"
                phrases.append(f"cast {name} {crowd}")
        return phrases

    def uses(self, name: str, value: Spells) -> dict[str, Spells]:
        return {f"{name}'s {_name(spell)}": _without(value, number) for number, spell in enumerate(value[:MOST_SPELLS])}

    def favours(self, name: str, before: Spells, after: Spells) -> list[str]:
        """The spells that are timed afresh, or moved up."""
        kept = [spell for spell in before if _name(spell) in map(_name, after)]
        return [f"{name}'s {_name(spell)}" for number, spell in enumerate(after) if spell not in kept[: number + 1]]


class Disarming(Choice):
    key, option = "disarm", "disarming"

    def alternatives(self, value: bool, around: Surroundings) -> Iterator[bool]:
        yield not value

    def phrases(self, before: bool, after: bool) -> list[str]:
        return ["disarm whoever holds a weapon" if after else "attack, without trying to disarm"]


class Defending(Choice):
    """`optimal` is never tried, because nobody could follow it at a table."""

    key, option, unused = "defend", "the tight defence", "largest"

    def alternatives(self, value: str, around: Surroundings) -> Iterator[str]:
        if value != "optimal":
            yield "tight" if value == "largest" else "largest"

    def phrases(self, before: str, after: str) -> list[str]:
        return [f"defend with the {'largest pool' if after == 'largest' else 'smallest pool that is enough'}"]

    def uses(self, name: str, value: str) -> dict[str, str]:
        return {self.option: self.unused} if value == "tight" else {}


CHOICES = (Casting(), *IN_ANY_GAME, Disarming(), Defending())
