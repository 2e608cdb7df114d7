"""Whom each combatant goes for in an encounter: his own `target`, or else his side's ruling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from yarps_sim.base import arrays
from yarps_sim.base.names import fold
from yarps_sim.combat import shape as combat
from yarps_sim.combat.conduct import HINDERING, TACTICS, Attack, Conduct, KillOrder
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.possible_values import needed_down
from yarps_sim.scenarios.ties import precedence
from yarps_sim.scenarios.unknown_names import names_of
from yarps_sim.scenarios.warnings import Prospects

SENSIBLE, RANDOM = "sensible", "random"
Tiers = tuple[tuple[str, ...], ...]  # names of groups. Those in one tier are alike in all but their names


@dataclass(frozen=True)
class Targeting:
    """How one group picks."""

    named: tuple[str, ...]  # those of his `target` who are in this encounter
    tactic: str
    tiers: Tiers = ()  # if his tactic is sensible: those of his `kill_order`, and then the enemy by falling menace

    by_menace: Tiers = field(default=(), compare=False)

    def going_first_for(self, names: Sequence[str]) -> "Targeting":
        """With these in place of his `kill_order`."""
        rest = (tuple(name for name in tier if name not in names) for tier in self.by_menace)
        return replace(self, tiers=(*((name,) for name in names), *filter(None, rest)))

    @property
    def kill_order(self) -> list[str]:
        named = set(map(fold, self.named))
        return [*self.named, *(name for tier in self.tiers for name in tier if fold(name) not in named)]


Targetings = tuple[Mapping[str, Targeting], ...]  # by side and name


def _kind(group: GroupEntry) -> object:
    """What groups that are alike have in common, so that singles and waves are attacked as one group is."""
    conduct = replace(group.sheet.conduct, arrives=1, flees=None, target=(), rolled_count=None, conjured=False)
    return group.sheet.description, replace(conduct, only_if=None)


def _tiers(
    enemies: Sequence[GroupEntry], menaces: Sequence[float], ties: Mapping[str, int], wanted: Sequence[str]
) -> Tiers:
    """The `wanted`, who may be single members, come first. Rounding keeps a sum's last bits from breaking a tie."""
    rounded = [float(f"{menace:.9g}") for menace in menaces]
    order = sorted(range(len(enemies)), key=lambda index: (-rounded[index], ties[enemies[index].name]))
    first = [(name,) for index in order for name in names_of([enemies[index]]) if fold(name) in wanted]
    rest: dict[object, list[str]] = {}
    for index in order:
        if fold(enemies[index].name) not in wanted:
            rest.setdefault((rounded[index], _kind(enemies[index])), []).append(enemies[index].name)
    return (*first, *map(tuple, rest.values()))


def _of_side(encounter: Encounter, side: int, wanted: Sequence[str]) -> dict[str, Targeting]:
    rules, allies, enemies = encounter.rules, encounter.present[side], encounter.present[1 - side]
    if sum(group.sheet.count for group in enemies) <= 1:
        return {}
    gone = {name for name in names_of(enemies) if encounter.is_gone(1 - side, name)} if encounter.now else set()
    names = {fold(name): name for group in enemies for name in (*group.member_names, group.name) if name not in gone}
    found = {}
    for group in allies:
        if group.sheet.conduct.bystander or encounter.is_gone(side, group.name):
            continue
        written, tactic = group.sheet.conduct.target, getattr(rules.rules, f"{SIDES[side]}_target")
        if group.sheet.entry.kill_order:
            tactic = SENSIBLE
        # An enemy may be called Sensible, and is then meant.
        if written and written[-1] in TACTICS and not (written[-1] == SENSIBLE and SENSIBLE in names):
            written, tactic = written[:-1], written[-1]
        found[group.name] = Targeting(tuple(names[fold(name)] for name in written if fold(name) in names), tactic)
    if sensible := [group for group in allies if group.name in found and found[group.name].tactic == SENSIBLE]:
        menaces_for = rules.game.menaces([one.sheet for one in allies], [one.sheet for one in enemies], rules.rules)
        ties, known = precedence(encounter, 1 - side), dict[tuple[float, ...], Tiers]()
        for group in sensible:
            if (menaces := tuple(menaces_for(group.sheet))) not in known:
                left = (
                    tuple(name for name in tier if name not in gone) for tier in _tiers(enemies, menaces, ties, wanted)
                )
                known[menaces] = tuple(filter(None, left))
            first = [names[fold(name)] for name in group.sheet.entry.kill_order if fold(name) in names]
            found[group.name] = replace(found[group.name], by_menace=known[menaces]).going_first_for(first)
    return found


def quarry(encounter: Encounter) -> list[str]:
    """The folded names of those whom `wins` needs down."""
    wins = encounter.objectives().get("wins")
    return needed_down(wins.when, encounter.rules.rules.max_rounds) if wins else []


def targetings(encounter: Encounter) -> Targetings:
    """A side that has no choice of target has none."""
    return _of_side(encounter, PARTY, quarry(encounter)), _of_side(encounter, FOES, [])


def places_by_name(groups: Sequence[combat.Group]) -> dict[str, range]:
    """The places that each name means, of a member or of a group, on one side."""
    members = {group.member_name(place): range(place, place + 1) for group in groups for place in group.places}
    return members | {group.name: group.places for group in groups}


class Ranking(NamedTuple):
    """How one attack of one group ranks the enemy."""

    targeting: Targeting
    last: frozenset[str] = frozenset()  # the groups to pass over, and their members

    def ranks(self, places: Mapping[str, Sequence[int]], size: int) -> tuple[int, ...]:
        """Each enemy's rank, by his place."""
        in_order: list[tuple[str, ...]] = [(name,) for name in self.targeting.named]
        in_order += sorted(self.targeting.tiers, key=lambda tier: tier[0] in self.last)
        ranks = [len(in_order)] * size
        for rank, names in reversed(list(enumerate(in_order))):
            for place in (place for name in names for place in places[name]):
                ranks[place] = rank
        return tuple(arrays.ranks(ranks))


class Aiming:
    """Puts the targeting of one side into its conducts, by the places of its enemies."""

    def __init__(self, encounter: Encounter, side: int, enemies: Iterable[combat.Group]) -> None:
        self.encounter, self.side, self.rules = encounter, side, encounter.rules
        self.groups = list(enemies)
        self.places = places_by_name(self.groups)
        self.size = sum(group.count for group in self.groups)
        self.stats: dict[tuple[int, ...], str] = {}  # for each different kill order, the enemy's stat that holds it
        self.open_stats: dict[tuple[str, Ranking], str] = {}  # likewise for those that a plan may change, by `owner`

    @cached_property
    def _prospects(self) -> Prospects:
        """One who cannot arrive in time helps nobody."""
        last = self.rules.rules.max_rounds
        party, foes = (
            [group for group in side if group.sheet.conduct.earliest_round <= last] for side in self.encounter.sides
        )
        return Prospects(replace(self.encounter, sides=(party, foes)), self.side)

    def passed_over(self, sheet: Sheet, attack: Attack) -> set[str]:
        """The groups that it surely cannot hurt, or as a spell that only hinders cannot affect."""
        prospects = self._prospects
        if tags := sheet.hindrance(attack):
            return {
                name for name, enemy in prospects.enemies.items() if prospects.meeting.is_immune(enemy.conduct, tags)
            }
        unhurt = {name for name in prospects.enemies if prospects.why_unhurt(name, sheet, attack)}
        return unhurt if unhurt and prospects.is_foreseeable else set()

    def _kill_order(self, ranking: Ranking, owner: str | None) -> KillOrder:
        if owner is None:
            stat = self.stats.setdefault(ranking.ranks(self.places, self.size), f"kill order {len(self.stats)}")
        else:
            stat = self.open_stats.setdefault((owner, ranking), f"open kill order {len(self.open_stats)}")
        return KillOrder(stat, ranking.targeting.tactic)

    def _for_attack(self, targeting: Targeting, sheet: Sheet, attack: Attack, owner: str | None) -> KillOrder:
        unhurt = self.passed_over(sheet, attack) if len(targeting.tiers) > 1 else ()
        last = frozenset(names_of(one for one in self.encounter.present[1 - self.side] if one.name in unhurt))
        if targeting.tactic != SENSIBLE or not sheet.hindrance(attack):
            return self._kill_order(Ranking(targeting, last), owner)
        open_to_it = tuple(group.name for group in self.groups if group.name not in last)
        tiers = (open_to_it,) if open_to_it else ()
        return self._kill_order(Ranking(Targeting(targeting.named, HINDERING, tiers)), None)

    def aimed(self, conduct: Conduct, sheet: Sheet, targeting: Targeting | None, owner: str | None = None) -> Conduct:
        """With an `owner`, his kill orders get stats that only those with the same owner share."""
        attacks = (*conduct.every_attack, *conduct.special_attacks)
        on_all = tuple(attack.key for attack in attacks if attack.targets and attack.targets >= self.size)
        if targeting is None:
            return replace(conduct, target=(), areas_on_all=on_all)
        names_a_group = any(len(self.places[name]) > 1 for name in targeting.named)
        if targeting.tactic == RANDOM or (names_a_group and targeting.tactic != SENSIBLE):
            tactic = () if targeting.tactic == RANDOM else (targeting.tactic,)
            return replace(conduct, target=(*targeting.named, *tactic), areas_on_all=on_all)
        usual, by_attack = self._kill_order(Ranking(targeting), owner), []
        for attack in attacks:
            if (order := self._for_attack(targeting, sheet, attack, owner)) != usual:
                by_attack.append((attack.key, order))
        return replace(conduct, target=(), kill_order=usual, kill_orders=tuple(by_attack), areas_on_all=on_all)
