"""Whom each combatant goes for in an encounter: his own `target`, or else his side's ruling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from yarps_sim.base import arrays
from yarps_sim.base.names import fold
from yarps_sim.combat import plan as combat
from yarps_sim.combat.plan import FOES, PARTY, SIDES, TACTICS, Attack, Conduct, KillOrder
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import Group
from yarps_sim.scenarios.possible_values import needed_down
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.unknown_names import names_of
from yarps_sim.scenarios.warnings import Prospects

SENSIBLE, RANDOM = "sensible", "random"
Tiers = tuple[tuple[str, ...], ...]  # names of groups. Those in one tier are alike in all but their names


@dataclass(frozen=True)
class Targeting:
    """How one group picks."""

    named: tuple[str, ...]  # those of his `target` who are in this encounter
    tactic: str
    tiers: Tiers = ()  # the enemy by falling menace, if his tactic is sensible

    @property
    def kill_order(self) -> list[str]:
        named = set(map(fold, self.named))
        return [*self.named, *(name for tier in self.tiers for name in tier if fold(name) not in named)]


Targetings = tuple[Mapping[str, Targeting], ...]  # by side and name


def precedence(groups: Sequence[Group], tie_break: str) -> list[int]:
    """Each group's place when ties are broken."""
    ordered = list(groups)
    if tie_break == "strength" and len(groups) > 1:
        ordered.sort(key=lambda group: (group.sheet.precedence, group.name.casefold()))
    places = {group.name: place for place, group in enumerate(ordered)}
    return [places[group.name] for group in groups]


def _kind(group: Group) -> object:
    """What groups that are alike have in common, so that singles and waves are attacked as one group is."""
    conduct = replace(group.sheet.conduct, arrives=1, flees=None, target=(), rolled_count=None, conjured=False)
    return group.sheet.description, conduct


def _tiers(enemies: Sequence[Group], menaces: Sequence[float], ties: Sequence[int], wanted: Sequence[str]) -> Tiers:
    """The `wanted`, who may be single members, come first. Rounding keeps a sum's last bits from breaking a tie."""
    order = sorted(range(len(enemies)), key=lambda index: (-float(f"{menaces[index]:.9g}"), ties[index]))
    ranked = [enemies[index] for index in order]
    first = [(name,) for group in ranked for name in names_of([group]) if fold(name) in wanted]
    rest = groupby((group for group in ranked if fold(group.name) not in wanted), _kind)
    return (*first, *(tuple(group.name for group in alike) for _, alike in rest))


def _of_side(
    side: int, sides: Sequence[Sequence[Group]], rules: Ruleset, wanted: Sequence[str]
) -> dict[str, Targeting]:
    allies, enemies = sides[side], sides[1 - side]
    if sum(group.sheet.count for group in enemies) <= 1:
        return {}
    names = {fold(name): name for group in enemies for name in (*group.member_names, group.name)}
    found = {}
    for group in allies:
        if group.sheet.conduct.bystander:
            continue
        written, tactic = group.sheet.conduct.target, getattr(rules.rules, f"{SIDES[side]}_target")
        # An enemy may be called Sensible, and is then meant.
        if written and written[-1] in TACTICS and not (written[-1] == SENSIBLE and SENSIBLE in names):
            written, tactic = written[:-1], written[-1]
        found[group.name] = Targeting(tuple(names[fold(name)] for name in written if fold(name) in names), tactic)
    if sensible := [group for group in allies if group.name in found and found[group.name].tactic == SENSIBLE]:
        menaces_for = rules.game.menaces([one.sheet for one in allies], [one.sheet for one in enemies], rules.rules)
        ties, known = precedence(enemies, rules.rules.tie_break), dict[tuple[float, ...], Tiers]()
        for group in sensible:
            if (menaces := tuple(menaces_for(group.sheet))) not in known:
                known[menaces] = _tiers(enemies, menaces, ties, wanted)
            found[group.name] = replace(found[group.name], tiers=known[menaces])
    return found


def targetings(encounter: Encounter) -> Targetings:
    """A side that has no choice of target has none."""
    sides = [[group for group in groups if group.sheet.count] for groups in encounter.sides]
    rules, wins = encounter.rules, encounter.circumstances.wins
    wanted = needed_down(wins, rules.rules.max_rounds) if wins else []
    return _of_side(PARTY, sides, rules, wanted), _of_side(FOES, sides, rules, [])


class Aiming:
    """Puts the targeting of one side into its conducts, by the places of its enemies."""

    def __init__(self, encounter: Encounter, side: int, enemies: Iterable[combat.Group]) -> None:
        self.encounter, self.side, self.rules = encounter, side, encounter.rules
        self.places: dict[str, Sequence[int]] = {}
        self.groups = list(enemies)
        self.size = sum(group.count for group in self.groups)
        self.stats: dict[tuple[int, ...], str] = {}  # for each different kill order, the enemy's stat that holds it
        for group in self.groups:
            self.places |= {group.member_name(place): [place] for place in group.places}
        self.places |= {group.name: group.places for group in self.groups}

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

    def _kill_order(self, targeting: Targeting, last: set[str]) -> KillOrder:
        """`last` has the groups to pass over."""
        tiers = [(name,) for name in targeting.named] + sorted(targeting.tiers, key=lambda tier: tier[0] in last)
        ranks = [len(tiers)] * self.size
        for rank, names in reversed(list(enumerate(tiers))):
            for place in (place for name in names for place in self.places[name]):
                ranks[place] = rank
        stat = self.stats.setdefault(tuple(arrays.ranks(ranks)), f"kill order {len(self.stats)}")
        return KillOrder(stat, targeting.tactic)

    def aimed(self, conduct: Conduct, sheet: Sheet, targeting: Targeting | None) -> Conduct:
        attacks = (*conduct.every_attack, *conduct.special_attacks)
        on_all = tuple(attack.key for attack in attacks if attack.targets and attack.targets >= self.size)
        if targeting is None:
            return replace(conduct, target=(), areas_on_all=on_all)
        names_a_group = any(len(self.places[name]) > 1 for name in targeting.named)
        if targeting.tactic == RANDOM or (names_a_group and targeting.tactic != SENSIBLE):
            tactic = () if targeting.tactic == RANDOM else (targeting.tactic,)
            return replace(conduct, target=(*targeting.named, *tactic), areas_on_all=on_all)
        usual, by_attack = self._kill_order(targeting, set()), []
        for attack in attacks if len(targeting.tiers) > 1 else ():
            if (last := self.passed_over(sheet, attack)) and (order := self._kill_order(targeting, last)) != usual:
                by_attack.append((attack.key, order))
        return replace(conduct, target=(), kill_order=usual, kill_orders=tuple(by_attack), areas_on_all=on_all)
