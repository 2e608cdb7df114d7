"""Variants of one encounter, merged so that their fights can be the lanes of one program.

Where variants differ in a stat, dice, a target or a trait's setting, each lane stores its own. Where they differ in who
is there, the batch has everyone, and some are absent. A group that differs in anything else has several conducts.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.conduct import Attack, Conduct, KillOrder, Target, TargetByVariant
from yarps_sim.combat.scripts.trait import Setting, StoredSetting, Trait
from yarps_sim.combat.shape import FIGHT, FOES, PARTY, Combat, Group, Numbers, Shape, TurnTaken
from yarps_sim.combat.stat_names import ABSENT, COHORT, dice_stat, retreat_stat
from yarps_sim.dice.expression import NO_DICE, Dice

MOST_CONDUCTS = 100  # in one batch, since each is compiled
ROOM = 1.5, 4  # a batch has at most this many times the combatants of its smallest variant, and this many more
GroupKey = tuple[int, str]  # a side, and a group's key
ChosenTargets = tuple[Target, tuple[tuple[str, Target], ...]]  # how he picks as a rule, and for particular attacks


def _with_settings(conduct: Conduct, change: Callable[[str, Setting], Setting]) -> Conduct:
    """Changes each number and dice among the settings of his traits. `change` is also given a name for the setting."""

    def changed(traits: tuple[Trait, ...], owner: str) -> tuple[Trait, ...]:
        def settings(trait: Trait) -> Iterator[tuple[str, Setting]]:
            for name, value in trait.settings:
                yield name, value if isinstance(value, str) else change(f"{owner} {trait.name}.{name}", value)

        return tuple(replace(trait, settings=tuple(settings(trait))) for trait in traits)

    def of_attack(attack: Attack) -> Attack:
        return replace(attack, traits=changed(attack.traits, attack.key)) if attack.traits else attack

    if not conduct.every_trait:
        return conduct
    attacks, missile = tuple(map(of_attack, conduct.attacks)), conduct.missile and of_attack(conduct.missile)
    return replace(conduct, traits=changed(conduct.traits, "his"), attacks=attacks, missile=missile)


def _taken_apart(conduct: Conduct, names_count: bool) -> tuple[Conduct, dict[str, Setting]]:
    """The conduct without what may differ within one cohort, and the settings that were taken out."""
    settings: dict[str, Setting] = {}

    def take_out(name: str, value: Setting) -> Setting:
        settings[name] = value
        return 0

    if not names_count:
        missile = conduct.missile and replace(conduct.missile, name="")
        conduct = replace(conduct, attacks=tuple(replace(one, name="") for one in conduct.attacks), missile=missile)
    return _with_settings(replace(conduct, target=(), kill_order=None, kill_orders=()), take_out), settings


def _aim(conduct: Conduct) -> ChosenTargets:
    return conduct.kill_order or conduct.target, conduct.kill_orders


def _with_aims(conduct: Conduct, aims: Sequence[ChosenTargets], stat: str) -> Conduct:
    """Gives back how he picks. Where that differs, that stat of the fight has each variant's place in `aims`."""

    def by_variant(targets: Sequence[Target]) -> Target:
        return TargetByVariant(stat, tuple(targets)) if len(set(targets)) > 1 else targets[0]

    attacks = dict.fromkeys(attack for _, by_attack in aims for attack, _ in by_attack)
    orders = tuple((one, by_variant([dict(by_attack).get(one, usual) for usual, by_attack in aims])) for one in attacks)
    usual = by_variant([usual for usual, _ in aims])
    if isinstance(usual, KillOrder | TargetByVariant):
        return replace(conduct, kill_order=usual, kill_orders=orders)
    return replace(conduct, target=tuple(usual), kill_orders=orders)


class Layout:
    """A shape, with its conducts taken apart."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.groups = {(group.side, group.key): group for group in shape.every_group}
        parts = {key: _taken_apart(group.conduct, "strike" in shape.words) for key, group in self.groups.items()}
        self.conducts = {key: conduct for key, (conduct, _) in parts.items()}
        self.settings = {key: settings for key, (_, settings) in parts.items()}
        self.aims = {key: _aim(group.conduct) for key, group in self.groups.items()}
        self.size = shape.size(PARTY) + shape.size(FOES)

    @cached_property
    def kind(self) -> Hashable:
        """What all the shapes of a batch have in common. Each further trait would slow the lanes that lack it."""
        shape = self.shape
        mechanics = shape.mechanics.unpruned()
        common = replace(shape, mechanics=mechanics, groups=((), ()), retreat=((0,), (0,)), line_holds=0, left_open=())
        traits = (trait for group in shape.every_group for trait in group.conduct.every_trait)
        rolls_life = any(group.conduct.rolled_life for group in shape.groups[PARTY])
        return common, frozenset((trait.name, trait.scripts) for trait in traits), shape.has_rolled_order, rolls_life


@dataclass
class _Cluster:
    """Shapes that can be merged."""

    layouts: list[Layout] = field(default_factory=list)
    counts: dict[GroupKey, int] = field(default_factory=dict)
    conducts: set[tuple[GroupKey, Conduct]] = field(default_factory=set)
    roles: dict[GroupKey, tuple[bool, ...]] = field(default_factory=dict)
    smallest: int = 10**9
    line_holds: int | None = None  # None while nobody stands in a back line

    def take(self, layout: Layout) -> bool:
        """Adds the shape if it fits, and says whether it did."""
        groups = layout.groups
        counts = self.counts | {key: max(group.count, self.counts.get(key, 0)) for key, group in groups.items()}
        conducts, smallest = self.conducts | set(layout.conducts.items()), min(self.smallest, layout.size)
        roles = {key: (one.conjured, one.npc, one.guest) for key, one in layout.conducts.items()}
        holds = layout.shape.line_holds if any(group.conduct.back for group in groups.values()) else self.line_holds
        is_too_large = sum(counts.values()) > ROOM[0] * smallest + ROOM[1] or len(conducts) > MOST_CONDUCTS
        disagrees = roles | self.roles != self.roles | roles or self.line_holds not in (None, holds)
        if self.layouts and (is_too_large or disagrees):
            return False
        self.counts, self.conducts, self.smallest, self.line_holds = counts, conducts, smallest, holds
        self.roles |= roles
        self.layouts.append(layout)
        return True


class _Merger:
    """Makes one shape of a cluster's."""

    def __init__(self, cluster: _Cluster) -> None:
        self.cluster, self.layouts = cluster, cluster.layouts
        self.conducts: dict[tuple[GroupKey, Conduct], Conduct] = {}  # from the conduct as it was taken apart
        self.stored: dict[tuple[GroupKey, Conduct], dict[str, StoredSetting]] = {}
        self.aims: dict[tuple[GroupKey, Conduct], tuple[str, list[ChosenTargets]]] = {}
        self._aim_stats: dict[object, str] = {}  # groups whose aims go alike share one, and so can share a cohort

    def _conduct(self, key: GroupKey, bare: Conduct, layouts: Sequence[Layout]) -> Conduct:
        stored = self.stored[key, bare] = {}

        def put_back(name: str, _: Setting) -> Setting:
            values = list(dict.fromkeys(layout.settings[key][name] for layout in layouts))
            if len(values) == 1:
                return values[0]
            stored[name] = StoredSetting(name, tuple(value for value in values if isinstance(value, Dice)))
            return stored[name]

        by_layout = {layout: layout.aims[key] for layout in layouts}
        stat = self._aim_stats.setdefault(tuple(by_layout.items()), f"aim {len(self._aim_stats)}")
        aims = list(dict.fromkeys(by_layout.values()))
        self.aims[key, bare] = stat, aims
        self.conducts[key, bare] = _with_aims(_with_settings(bare, put_back), aims, stat)
        return self.conducts[key, bare]

    def _groups(self, side: int) -> Iterator[Group]:
        first = 0
        guests = {key for layout in self.layouts for key, conduct in layout.conducts.items() if conduct.guest}
        for key in sorted((key for key in self.cluster.counts if key[0] == side), key=lambda key: (key in guests, key)):
            by_conduct: dict[Conduct, list[Layout]] = {}
            for layout in self.layouts:
                if key in layout.groups:
                    by_conduct.setdefault(layout.conducts[key], []).append(layout)
            usual, *others = (self._conduct(key, bare, layouts) for bare, layouts in by_conduct.items())
            group, count = next(iter(by_conduct.values()))[0].groups[key], self.cluster.counts[key]
            yield replace(group, first=first, count=count, conduct=usual, other_conducts=tuple(others))
            first += count

    def shape(self) -> Shape:
        shapes = [layout.shape for layout in self.layouts]
        mechanics = shapes[0].mechanics
        if any(shape.mechanics != mechanics for shape in shapes):
            mechanics = mechanics.unpruned()
        party, foes = (tuple(dict.fromkeys(shape.retreat[side][0] for shape in shapes)) for side in (PARTY, FOES))
        return replace(
            shapes[0],
            mechanics=mechanics,
            groups=(tuple(self._groups(PARTY)), tuple(self._groups(FOES))),
            retreat=(party, foes),
            line_holds=self.cluster.line_holds or 0,
            left_open=tuple(sorted({stat for shape in shapes for stat in shape.left_open})),
            is_batch=True,
            has_absent=any(layout.size < sum(self.cluster.counts.values()) for layout in self.layouts),
        )


class _Seating:
    """Where the combatants of one shape are in the batch's, and the stats that say how they differ there."""

    def __init__(self, layout: Layout, merger: _Merger, shape: Shape) -> None:
        self.places: list[list[int]] = [[], []]  # by side and own place
        self.stats: dict[tuple[int, str], dict[int, int]] = {}  # by side and stat, and then by place in the batch
        self.numbers: dict[GroupKey, int] = {}  # each group's number on its own side
        for side in (PARTY, FOES):
            self.stats[FIGHT, retreat_stat(side)] = {0: shape.retreat[side].index(layout.shape.retreat[side][0])}
            self.numbers |= {(side, group.key): number for number, group in enumerate(layout.shape.groups[side])}
        for group in shape.every_group:
            key = group.side, group.key
            count = layout.groups[key].count if key in layout.groups else 0
            self.places[group.side] += group.places[:count]
            self._set(group.side, "away", group.places[count:], ABSENT)
            conduct = merger.conducts[key, layout.conducts[key]] if count else group.conduct
            cohort = next(one for one in shape.cohorts_at[group.side][group.first] if one.conduct == conduct)
            self._set(group.side, COHORT, group.places, shape.cohorts.index(cohort))
            if count:
                stat, aims = merger.aims[key, layout.conducts[key]]
                self._set(FIGHT, stat, [0], aims.index(layout.aims[key]))
            for name, stored in merger.stored[key, layout.conducts[key]].items() if count else ():
                value = layout.settings[key][name]
                if isinstance(value, Dice):
                    self._set(group.side, stored.dice_stat, group.places, 1 + stored.dice.index(value))
                else:
                    assert isinstance(value, int)
                    self._set(group.side, stored.stat, group.places, value)

    def _set(self, side: int, stat: str, places: Iterable[int], value: int) -> None:
        self.stats.setdefault((side, stat), {}).update(dict.fromkeys(places, value))


class Batch:
    """It stands in for a combat. Each of its stats has a row for each member and a column for each variant."""

    respread = ()

    def __init__(self, variants: Sequence[Combat], cluster: _Cluster) -> None:
        merger = _Merger(cluster)
        self.variants, self.shape, self.max_rounds = variants, merger.shape(), variants[0].max_rounds
        self.moment = variants[0].moment
        seatings = {layout.shape: _Seating(layout, merger, self.shape) for layout in cluster.layouts}
        self.seatings = [seatings[combat.shape] for combat in variants]
        self._columns: dict[_Seating, list[int]] = {}
        for column, seating in enumerate(self.seatings):
            self._columns.setdefault(seating, []).append(column)
        self.coin_matters = any(combat.coin_matters for combat in variants)
        self._tables: dict[tuple[int, str], Ints] = {}
        self._dice: dict[tuple[int, str], tuple[Dice, ...]] = {}

    @cached_property
    def _numbers(self) -> list[list[list[Numbers]]]:
        """By side, group and variant. Where a group is absent, it has the numbers of the first variant that has it."""

        def of_group(key: GroupKey) -> list[Numbers]:
            pairs = zip(self.variants, self.seatings, strict=True)
            each = [combat.numbers[key[0]][at.numbers[key]] if key in at.numbers else None for combat, at in pairs]
            first = next(filter(None, each))
            return [numbers or first for numbers in each]

        return [[of_group((group.side, group.key)) for group in groups] for groups in self.shape.groups]

    def _by_member(self, side: int, by_group: list[list[int]]) -> Ints:
        rows = np.array(by_group, np.int64).reshape(-1, len(self.variants))
        return rows.repeat([group.count for group in self.shape.groups[side]], axis=0)

    def table(self, side: int, stat: str) -> Ints:
        """Each member's value at the start, in each variant."""
        if stat.startswith(dice_stat("")):
            self._read_dice(side, stat.removeprefix(dice_stat("")))
        if (side, stat) not in self._tables:
            table = np.zeros((1, len(self.variants)), np.int64)
            if side != FIGHT:
                table = self._by_member(side, [[one.stats.get(stat, 0) for one in row] for row in self._numbers[side]])
            for seating, columns in self._columns.items():
                for place, value in seating.stats.get((side, stat), {}).items():
                    table[place, columns] = value
            for column, combat in enumerate(self.variants) if (side, stat) in self._by_place else ():
                if own := combat.by_place.get((side, stat)):
                    table[[0] if side == FIGHT else self.seatings[column].places[side], column] = own
            self._tables[side, stat] = table
        return self._tables[side, stat]

    @cached_property
    def _by_place(self) -> set[tuple[int, str]]:
        return {stat for combat in self.variants for stat in combat.by_place}

    def _read_dice(self, side: int, name: str) -> None:
        if (side, name) not in self._dice:
            kinds: dict[Dice, int] = {}
            by_object: dict[int, int] = {}  # variants share most of their dice, and hashing them is slow

            def number_of(dice: Dice) -> int:
                if id(dice) not in by_object:
                    by_object[id(dice)] = kinds.setdefault(dice, len(kinds))
                return by_object[id(dice)]

            numbers = [[number_of(one.dice.get(name, NO_DICE)) for one in row] for row in self._numbers[side]]
            self._tables[side, dice_stat(name)] = self._by_member(side, numbers)
            self._dice[side, name] = tuple(kinds)

    def all_dice(self, side: int, name: str) -> tuple[Dice, ...]:
        """The different dice of that name. The stat `dice_stat(name)` says which each member has."""
        self._read_dice(side, name)
        return self._dice[side, name]

    def dice(self, side: int, name: str) -> tuple[Dice | None, ...]:
        """Each member's dice, or None where they differ between variants."""
        kinds = self.all_dice(side, name)
        return tuple(kinds[row[0]] if row.min() == row.max() else None for row in self.table(side, dice_stat(name)))

    def turns(self, variant: int, coin: int) -> tuple[TurnTaken, ...]:
        """The turns of a round in that variant."""
        places, cohorts = self.seatings[variant].places, self.seatings[variant].stats
        order = ((side, places[side][place]) for side, place in self.variants[variant].orders[coin])
        return tuple((self.shape.cohorts[cohorts[side, COHORT][place]], place) for side, place in order)


Playable = Combat | Batch


def batches(combats: Sequence[Combat]) -> Iterator[tuple[Playable, list[int]]]:
    """As few as will hold these combats, each with the indices of its own.

    One that is left alone stays a combat, unless it leaves a plan open and so can use the program of its like.
    """
    by_shape: dict[tuple[Shape, Hashable], list[int]] = {}
    for index, combat in enumerate(combats):
        is_alone = len(combats) == 1 and not combat.shape.left_open
        if combat.respread or is_alone:  # the first has a turn order for each count that it can roll
            yield combat, [index]
        else:
            by_shape.setdefault((combat.shape, (combat.max_rounds, combat.moment)), []).append(index)
    clusters: dict[tuple[Hashable, Hashable], list[_Cluster]] = {}
    layouts = [(Layout(shape), rounds) for shape, rounds in by_shape]
    for layout, rounds in sorted(layouts, key=lambda pair: pair[0].size):
        alike = clusters.setdefault((layout.kind, rounds), [])
        if not any(cluster.take(layout) for cluster in alike):
            alike.append(_Cluster())
            alike[-1].take(layout)
    for (_, rounds), alike in clusters.items():
        for cluster in alike:
            indices = sorted(index for layout in cluster.layouts for index in by_shape[layout.shape, rounds])
            variants = [combats[index] for index in indices]
            is_alone = len(variants) == 1 and not variants[0].shape.left_open
            yield variants[0] if is_alone else Batch(variants, cluster), indices
