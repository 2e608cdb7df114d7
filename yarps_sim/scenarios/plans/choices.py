"""The choices that are open in a scenario: whom to go for, who holds a doorway, and the game's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, Self

from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.shape import PARTY, SIDES, Combat, Schedule
from yarps_sim.games.api.choices import Choice, GroupChoice, Surroundings
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.plans.names import TACTIC_IN_WORDS, called
from yarps_sim.scenarios.targets import SENSIBLE, Targeting, Targetings, Tiers, places_by_name
from yarps_sim.scenarios.ties import in_the_doorway
from yarps_sim.scenarios.unknown_names import names_of
from yarps_sim.stats.phrases import listed

MOST_FIRST = 8  # enemies of one encounter who are tried first in a kill order
AS_WRITTEN = ""  # the tactic of one who keeps the `target` that he has
BY_MENACE = "go for the greatest menace first"
EVERYONE = ""  # who decides on a doorway


class Fights(Protocol):
    """A scenario, as far as a plan looks at it."""

    is_series: bool

    @property
    def encounters(self) -> list[Encounter]: ...

    @property
    def targetings(self) -> list[Targetings]: ...

    @property
    def schedule(self) -> Schedule: ...


class Seat(NamedTuple):
    """Where one choice is made."""

    encounter: str  # its name in a day, and otherwise empty
    who: str  # a group's name, or EVERYONE
    key: str


Choices = Mapping[Seat, Choice]


class Focus(NamedTuple):
    tactic: str
    first: Tiers = ()

    @property
    def names(self) -> list[str]:
        return [name for tier in self.first for name in tier]


@dataclass(frozen=True)
class Focusing(Choice):
    """Whom a group goes for."""

    key, kept_with = "kill_order", "target"
    by_menace: Tiers  # whom he goes for if nothing is said, where he is sensible
    candidates: Tiers  # those whom the story names come first
    named_in_the_story: int  # how many those are
    has_target: bool  # other than "sensible"
    is_sensible_anyway: bool  # with no kill order
    words: Mapping[str, str] = field(compare=False)  # each enemy's name as a sentence has it
    still_to_come: set[str] = field(compare=False)

    @property
    def as_usual(self) -> str:
        there = (tier for tier in self.by_menace if not self.still_to_come.issuperset(tier))
        return f"go for {self._in_words(next(there, self.by_menace[0]))} first"

    def _in_words(self, tier: Sequence[str]) -> str:
        return listed([self.words[name] for name in tier], 3)

    def alternatives(self, value: Focus) -> Iterator[Focus]:
        yield from (Focus(SENSIBLE, (tier,)) for tier in self.candidates)
        yield Focus(SENSIBLE)

    def next_after(self, value: Focus, most: int) -> Iterator[Focus]:
        """The ways to keep the start of an order, and then go for another, naming at most so many."""
        order = value.first or self.by_menace[:1]
        for kept in range(1, min(len(order) + 1, most, len(self.candidates) - 1)) if value.tactic == SENSIBLE else ():
            yield from (Focus(SENSIBLE, (*order[:kept], tier)) for tier in self.candidates if tier not in order[:kept])

    def phrases(self, value: Focus) -> list[str]:
        if value.tactic != SENSIBLE:
            return [TACTIC_IN_WORDS.get(value.tactic, "pick as the file says")]
        if not value.first:
            return [BY_MENACE]
        first, *later = map(self._in_words, value.first)
        return [", then ".join([f"go for {first} first", *later])]

    def written(self, value: Focus) -> Table:
        is_implied = value.tactic == SENSIBLE and not self.has_target and (value.first or self.is_sensible_anyway)
        keys: Table = {} if is_implied else {"target": value.tactic}
        return keys | ({self.key: value.names} if value.first or self.value.first else {})

    def held(self, value: Focus, made_for: Self) -> Focus:
        tiers = (tuple(name for name in tier if name in self.words) for tier in value.first)
        return Focus(value.tactic, tuple(filter(None, tiers)))


@dataclass(frozen=True)
class Doorway(Choice):
    """Which groups of a side are named to hold it."""

    key = "doorway"
    candidates: tuple[str, ...]
    frontage: int
    others: tuple[str, ...]  # the names that the file gives of the other side, as far as they are in this encounter
    heads: Mapping[str, int] = field(compare=False)
    words: Mapping[str, str] = field(compare=False)

    def alternatives(self, value: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        yield self.value
        for name in self.candidates:
            beside = [other for other in value if other != name][: self.frontage - 1]
            yield tuple(dict.fromkeys([name, *beside, *self.value]))

    def phrases(self, value: tuple[str, ...]) -> list[str]:
        """A whole clause, since the choice is nobody's own."""
        if not (names := value[: self.frontage]):
            return ["those who last longest hold the doorway"]
        verb = "holds" if sum(self.heads[name] for name in names) == 1 else "hold"
        return [f"{listed([self.words[name] for name in names])} {verb} the doorway"]

    def written(self, value: tuple[str, ...]) -> Table:
        return {self.key: [*value, *self.others]}

    def held(self, value: tuple[str, ...], made_for: Self) -> tuple[str, ...]:
        return tuple(name for name in value if name in self.candidates)


def _words(encounter: Encounter, side: int) -> dict[str, str]:
    return {name: called(name, encounter, side) for name in names_of(encounter.present[side])}


class _Offers:
    """What one side could decide in one encounter."""

    def __init__(self, encounter: Encounter, targeting: Targetings, combat: Combat, side: int) -> None:
        self.encounter, self.targeting, self.combat, self.side = encounter, targeting[side], combat, side
        # By name, so that the order of a file's lines cannot change a plan.
        self.groups = sorted(encounter.still_in(side), key=lambda group: fold(group.name))
        self.enemies = encounter.still_in(1 - side)

    def _candidates(self, picks: Targeting, story: set[str]) -> tuple[Tiers, int]:
        tiers = picks.by_menace or sorted((group.name,) for group in self.enemies)
        # One who summons, or whose fall matters, is told apart from those who only fight like him.
        of_the_story = [(name,) for tier in tiers for name in tier if fold(name) in story]
        members = {name for group in self.enemies if group.sheet.count > 1 for name in group.member_names}
        members = {name for name in members if fold(name) in story and not self.encounter.is_gone(1 - self.side, name)}
        of_the_story += sorted((name,) for name in members)
        rest = (tuple(name for name in tier if fold(name) not in story) for tier in tiers)
        return tuple(dict.fromkeys([*of_the_story, *filter(None, rest)]))[:MOST_FIRST], len(of_the_story)

    def focusing(self) -> Iterator[tuple[GroupEntry, Focusing]]:
        if not self.targeting:
            return
        story, words = names_mentioned(self.encounter), _words(self.encounter, 1 - self.side)
        story |= {fold(one.name) for one in self.enemies if one.sheet.conduct.special_attacks or _has_traits(one)}
        later = {one.name for one in self.enemies if one.sheet.conjured or one.sheet.conduct.comes_late}
        ruling = getattr(self.encounter.rules.rules, f"{SIDES[self.side]}_target")
        known: dict[Tiers, tuple[Tiers, int]] = {}  # most groups rank the enemy alike
        for group in self.groups:
            if not (picks := self.targeting.get(group.name)):
                continue
            if picks.by_menace not in known:
                known[picks.by_menace] = self._candidates(picks, story)
            candidates, named_in_the_story = known[picks.by_menace]
            entry, value = group.sheet.entry, Focus(AS_WRITTEN)
            if picks.tactic == SENSIBLE and not picks.named:
                written = (find(name, words) for name in entry.kill_order)
                value = Focus(SENSIBLE, tuple((name,) for name in written if name))
            choice = Focusing(
                value,
                picks.by_menace,
                candidates,
                named_in_the_story,
                has_target=entry.target not in (None, (SENSIBLE,)),
                is_sensible_anyway=(entry.target or (ruling,)) == (SENSIBLE,),
                words=words,
                still_to_come=later,
            )
            yield group, choice

    def doorway(self, may_move: Callable[[GroupEntry], bool]) -> Doorway | None:
        """None if all fit in it, if one who holds it may not be moved, or if nobody else could hold it."""
        encounter, frontage = self.encounter, self.combat.shape.frontage
        if not frontage or sum(group.sheet.count for group in self.groups) <= frontage:
            return None
        own, theirs = names_of(self.groups), names_of(self.enemies)
        if any(find(name, own) and find(name, theirs) for name in encounter.doorway):
            return None  # a name on both sides would move them both
        by_member = {name: group for group in self.groups for name in group.member_names}
        holders = (name for name in in_the_doorway(encounter, self.side) if not encounter.is_gone(self.side, name))
        in_order = [by_member[name] for name in holders]
        if not all(may_move(group) or group.sheet.conduct.npc for group in in_order[:frontage]):
            return None
        free = (one for one in in_order if may_move(one) and not (one.sheet.conduct.back or find(one.name, theirs)))
        named = tuple(filter(None, (find(name, own) for name in encounter.doorway)))
        others = tuple(name for name in encounter.doorway if find(name, theirs))
        heads = dict.fromkeys(by_member, 1) | {group.name: group.sheet.count for group in self.groups}
        candidates = tuple(dict.fromkeys(group.name for group in free))[:MOST_FIRST]
        if {group.name for group in in_order[:frontage]}.issuperset(candidates):
            return None
        return Doorway(named, candidates, frontage, others, heads, _words(encounter, self.side))

    def of_the_game(
        self, kinds: Sequence[type[GroupChoice]], wards: Sequence[str]
    ) -> Iterator[tuple[GroupEntry, GroupChoice]]:
        if not kinds:
            return
        allies, enemies = places_by_name(self.combat.shape.groups[self.side]), [group.sheet for group in self.enemies]
        for group in self.groups:
            is_named = any(find(name, self.encounter.doorway) for name in (group.name, *group.member_names))
            others = [name for name in wards if name != group.name]
            around = Surroundings(group.name, group.entry, group.sheet, enemies, allies, others, is_named)
            yield from ((group, choice) for kind in kinds if (choice := kind.offered(around)))


def _has_traits(group: GroupEntry) -> bool:
    return any(not trait.house_rule for trait in group.sheet.conduct.traits)


def encounter_names(fights: Fights) -> list[str]:
    """What seats call each."""
    return [encounter.name if fights.is_series else "" for encounter in fights.encounters]


def _each_fight(fights: Fights, side: int) -> Iterator[tuple[str, _Offers]]:
    each = zip(encounter_names(fights), fights.encounters, fights.targetings, fights.schedule, strict=True)
    for name, encounter, targeting, combat in each:
        if combat.shape.is_fight:
            yield name, _Offers(encounter, targeting, combat, side)


def _plans(group: GroupEntry) -> bool:
    return group.sheet.entry.plans and not group.sheet.conduct.npc


def choices_of_the_plan(fights: Fights) -> Choices:
    """What the party decides for itself: all that a plan covers and the file leaves open."""
    found: dict[Seat, Choice] = {}
    if not any(encounter.rules.rules.party_plans for encounter in fights.encounters):
        return found
    for name, offers in _each_fight(fights, PARTY):
        if not offers.encounter.rules.rules.party_plans:
            continue
        for group, focusing in offers.focusing():
            is_decided = group.sheet.entry.target or group.sheet.entry.kill_order or focusing.value.tactic != SENSIBLE
            if _plans(group) and not is_decided and len(focusing.candidates) > 1:
                found[Seat(name, group.name, focusing.key)] = focusing
        if (doorway := offers.doorway(_plans)) and not doorway.value:
            found[Seat(name, EVERYONE, doorway.key)] = doorway
        kinds = [kind for kind in offers.encounter.rules.game.choices if kind.is_planned]
        for group, choice in offers.of_the_game(kinds, ()):
            if _plans(group) and choice.key not in group.sheet.entry.model_fields_set:
                found[Seat(name, group.name, choice.key)] = choice
    return found


def every_choice(fights: Fights, side: int, wards: Mapping[str, Sequence[str]]) -> Choices:
    """All that a side could do otherwise. `wards` has those who are worth guarding, by encounter."""
    found: dict[Seat, Choice] = {}
    for name, offers in _each_fight(fights, side):
        rules = offers.encounter.rules
        # A scenario's own trait of a choice's name may mean anything.
        kinds = [kind for kind in rules.game.choices if kind.key not in rules.library.defined]
        for group, choice in (*offers.focusing(), *offers.of_the_game(kinds, wards.get(name, ()))):
            found[Seat(name, group.name, choice.key)] = choice
        if doorway := offers.doorway(lambda _: True):
            found[Seat(name, EVERYONE, doorway.key)] = doorway
    return found
