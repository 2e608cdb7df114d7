"""Combats with a side's choices left open. Any plan is laid over them as stats, so all plans share one program."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.shape import PARTY, Combat, Group, Schedule
from yarps_sim.combat.stat_names import BACK, DOOR_RANK
from yarps_sim.games.api.choices import GroupChoice
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.plans.choices import Choices, Doorway, Fights, Focusing, Seat, encounter_names
from yarps_sim.scenarios.plans.plan import Settings
from yarps_sim.scenarios.targets import Aiming, Ranking, Targeting, places_by_name
from yarps_sim.scenarios.ties import in_the_doorway

MOST_APART = 8  # groups of one encounter that can each have a kill order of their own. The rest go with the side
ByPlace = dict[Stat, tuple[int, ...]]


def going_apart(choices: Choices) -> Iterator[Seat]:
    """Of one encounter's choices, the kill orders that can differ from the side's."""
    yield from [seat for seat, choice in choices.items() if isinstance(choice, Focusing)][:MOST_APART]


class _OpenCombat:
    """One encounter of a playbook. It keeps nothing of the scenario, so that it can be sent to a worker."""

    def __init__(
        self, encounter: Encounter, targeting: Mapping[str, Targeting], combat: Combat, side: int, choices: Choices
    ) -> None:
        self.side, self.choices = side, choices
        self.allies, self.enemies = (places_by_name(combat.shape.groups[one]) for one in (side, 1 - side))
        self.rankings: dict[str, list[tuple[str, Ranking]]] = {}  # by the first group that reads each stat
        self.door: dict[int, int] = {}  # by place, the ranks that the file gives
        by_place = dict(combat.by_place)
        most: dict[Stat, int] = {}  # the stats that are left open, each with the highest value that a plan can give it
        groups = list(combat.shape.groups[side])
        if any(isinstance(choice, Focusing) for choice in choices.values()):
            groups = list(self._aimed(encounter, targeting, combat, by_place, most))
        numbers = {group.name: number for number, group in enumerate(groups)}
        for seat, choice in choices.items():
            if isinstance(choice, GroupChoice):
                group = groups[numbers[seat.who]]
                groups[numbers[seat.who]] = replace(group, conduct=choice.opened(group.conduct))
                for stat in choice.stats(choice.value):
                    by_place[side, stat] = combat.starts(side, stat)
                    most[side, stat] = max(most.get((side, stat), 0), choice.most, *by_place[side, stat])
        if combat.shape.frontage and ((side, BACK) in most or any(isinstance(c, Doorway) for c in choices.values())):
            in_order = in_the_doorway(encounter, side, by_line=False)
            self.door = {self.allies[name][0]: rank for rank, name in enumerate(in_order)}
            most[side, DOOR_RANK] = combat.shape.size(side)
        others = combat.shape.groups[1 - side]
        sides = (tuple(groups), others) if side == PARTY else (others, tuple(groups))
        shape = replace(
            combat.shape, groups=sides, left_open=tuple((*stat, high) for stat, high in sorted(most.items()))
        )
        self.usual = replace(combat, shape=shape, by_place=by_place)
        self.usual = self._laid({seat: choice.value for seat, choice in choices.items()})
        self._known: dict[frozenset[tuple[Seat, Any]], Combat] = {frozenset(): self.usual}

    def _aimed(
        self,
        encounter: Encounter,
        targeting: Mapping[str, Targeting],
        combat: Combat,
        by_place: ByPlace,
        most: dict[Stat, int],
    ) -> Iterator[Group]:
        """The side's groups, with kill orders of their own. It adds the stats that hold those."""
        side, apart = self.side, {seat.who for seat in going_apart(self.choices)}
        aiming = Aiming(encounter, side, combat.shape.groups[1 - side])
        sheets = {group.name: group.sheet for group in (*encounter.sitting_out, *encounter.present[side])}
        is_open = {seat.who for seat, choice in self.choices.items() if isinstance(choice, Focusing)}
        for group in combat.shape.groups[side]:
            picks, known = targeting.get(group.name), len(aiming.open_stats)
            owner = None
            if group.name in is_open and picks and picks.by_menace and not picks.named:
                owner = group.name if group.name in apart else ""
            yield replace(group, conduct=aiming.aimed(group.conduct, sheets[group.name], picks, owner))
            self.rankings[group.name] = [(stat, ranking) for (_, ranking), stat in aiming.open_stats.items()][known:]
        by_place |= {(1 - side, stat): order for order, stat in aiming.stats.items()}
        most |= {(1 - side, stat): aiming.size for stat in aiming.open_stats.values()}

    def _door_ranks(self, named: Sequence[str], back: Sequence[int]) -> tuple[int, ...]:
        def claim(place: int) -> tuple[int, int, int]:
            in_list = next((number for number, name in enumerate(named) if place in self.allies[name]), len(named))
            return back[place], in_list, self.door.get(place, len(self.door))

        in_order = sorted(range(len(back)), key=claim)
        return tuple(map(in_order.index, range(len(back))))

    def _laid(self, settings: Settings) -> Combat:
        side, by_place, named = self.side, dict(self.usual.by_place), ()
        for seat, choice in self.choices.items():
            if isinstance(choice, Doorway):
                named = settings.get(seat, choice.value)
        for seat, value in settings.items():
            choice = self.choices[seat]
            if isinstance(choice, Focusing):
                for stat, (targeting, last) in self.rankings[seat.who]:
                    ranking = Ranking(targeting.going_first_for(value.names), last)
                    by_place[1 - side, stat] = ranking.ranks(self.enemies, self.usual.shape.size(1 - side))
            elif isinstance(choice, GroupChoice):
                places = self.allies[seat.who]
                for stat, number in choice.stats(value).items():
                    row = by_place[side, stat]
                    by_place[side, stat] = (*row[: places.start], *[number] * len(places), *row[places.stop :])
        if self.door:
            back = by_place.get((side, BACK)) or self.usual.starts(side, BACK)
            by_place[side, DOOR_RANK] = self._door_ranks(named, back)
        return replace(self.usual, by_place=by_place)

    def under(self, settings: Settings) -> Combat:
        if (key := frozenset(settings.items())) not in self._known:
            self._known[key] = self._laid(settings)
        return self._known[key]


class Playbook:
    def __init__(self, fights: Fights, side: int, choices: Choices, widest: Schedule | None = None) -> None:
        """`widest` takes the place of the scenario's combats, where some choices need steps that those lack."""
        self.choices, self.names = choices, encounter_names(fights)
        self._plain = widest or fights.schedule
        self._open: dict[str, _OpenCombat] = {}
        for name, encounter, targeting, combat in zip(
            self.names, fights.encounters, fights.targetings, self._plain, strict=True
        ):
            if own := {seat: choice for seat, choice in choices.items() if seat.encounter == name}:
                self._open[name] = _OpenCombat(encounter, targeting[side], combat, side, own)

    @property
    def identity(self) -> object:
        """Equal for playbooks in which every plan gives the same fights."""
        rankings = [tuple(each) for combat in self._open.values() for each in combat.rankings.values()]
        return self.schedule({}), tuple(self.choices.items()), tuple(rankings)

    def schedule(self, settings: Settings) -> Schedule:
        by_encounter: dict[str, dict[Seat, Any]] = {name: {} for name in self._open}
        for seat, value in settings.items():
            if value != self.choices[seat].value:
                by_encounter[seat.encounter][seat] = value
        return tuple(
            self._open[name].under(by_encounter[name]) if name in self._open else combat
            for name, combat in zip(self.names, self._plain, strict=True)
        )
