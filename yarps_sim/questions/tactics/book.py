"""All that a side could do otherwise, less what the user keeps, as a book that the search can lay plans over."""

from collections.abc import Iterator, Mapping, Sequence

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, find, fold, nearest
from yarps_sim.combat.shape import SIDES, Schedule
from yarps_sim.games.api.choices import Choice, GroupChoice
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.plans.choices import EVERYONE, Choices, Doorway, Focusing, Seat, encounter_names, every_choice
from yarps_sim.scenarios.plans.plan import Settings, path_of
from yarps_sim.scenarios.plans.playbook import Playbook
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import listed

MOST_GROUPS = 12  # of one encounter, for which the game's own choices are tried


def _leads_to(kept: Parts, path: Parts) -> bool:
    """Whether a path that is kept leads to a key. One that names no encounter holds in all of them."""
    if fold(kept[0]) != "encounters":
        path = path[-3:] if find(kept[0], SIDES) else path[-1:] if path[-1] == Doorway.key else path[-2:]
    return len(kept) <= len(path) and all(
        part == "*" or fold(part) == fold(other) for part, other in zip(kept, path, strict=False)
    )


def _every_key(scenario: Scenario, side: int) -> Iterator[Parts]:
    kinds: list[type[Choice]] = [Focusing, *scenario.game.choices]
    keys = dict.fromkeys(key for kind in kinds for key in (kind.kept_with, kind.key) if key)
    for name, encounter in zip(encounter_names(scenario), scenario.encounters, strict=True):
        for group in encounter.present[side] if encounter.is_fight else ():
            yield from ((*path_of(Seat(name, group.name, key), side), key) for key in keys)
        if encounter.is_fight and encounter.circumstances.frontage:
            yield (*path_of(Seat(name, EVERYONE, Doorway.key), side), Doorway.key)


def check_kept(scenario: Scenario, side: int, kept: Sequence[Parts]) -> None:
    paths = list(_every_key(scenario, side)) if kept else []
    for one in kept:
        if not any(_leads_to(one, path) for path in paths):
            guess = nearest(join_path(one), dict.fromkeys(join_path(path[-3:]) for path in paths))
            keys = listed(list(dict.fromkeys(path[-1] for path in paths)), 12)
            hint = f"Did you mean {guess!r}?" if guess else f"The choices are {keys}."
            raise InputError(f"{shown(join_path(one))} is no choice of the {SIDES[side]}.", hint=hint)


def _widening(side: int, choices: Choices) -> Table:
    return {
        join_path((*path_of(seat, side), key)): value
        for seat, choice in choices.items()
        if isinstance(choice, GroupChoice)
        for key, value in choice.widest().items()
    }


class TacticsBook:
    """A tactic such as `weakest` is no number, so each set of tactics has a playbook of its own."""

    def __init__(
        self, scenario: Scenario, side: int, kept: Sequence[Parts], neediest: Mapping[str, Sequence[str]], wards: int
    ) -> None:
        """`neediest` has each encounter's groups, from the most at risk. So many of them are tried as `wards`."""
        self.scenario, self.side, self.names = scenario, side, encounter_names(scenario)
        every = every_choice(scenario, side, {name: groups[:wards] for name, groups in neediest.items()})
        open_choices = {seat: choice for seat, choice in every.items() if not self._is_kept(seat, choice, kept)}
        self.choices = self._of_a_few(open_choices, neediest)
        self.has_left_some = len(self.choices) < len(open_choices)
        widest = self._widest_allowed()
        self.choices = {seat: choice for seat, choice in self.choices.items() if self._can_matter(seat, widest)}
        self._books = {frozenset[tuple[Seat, str]](): Playbook(scenario, side, self.choices, widest)}

    def _is_kept(self, seat: Seat, choice: Choice, kept: Sequence[Parts]) -> bool:
        paths = [(*path_of(seat, self.side), key) for key in (choice.key, choice.kept_with) if key]
        return any(_leads_to(one, path) for one in kept for path in paths)

    def _of_a_few(self, choices: Choices, neediest: Mapping[str, Sequence[str]]) -> Choices:
        """Those with a choice that every plan makes, such as casters, come first."""
        own = [(seat, choice) for seat, choice in choices.items() if isinstance(choice, GroupChoice)]
        few: dict[str, list[str]] = {}
        for name in self.names:
            first = [seat.who for seat, choice in own if seat.encounter == name and choice.is_planned]
            has_any = {seat.who for seat, _ in own if seat.encounter == name}
            few[name] = [who for who in dict.fromkeys([*first, *neediest.get(name, ())]) if who in has_any]
        left = {seat for seat, _ in own if seat.who in few[seat.encounter][MOST_GROUPS:]}
        return {seat: choice for seat, choice in choices.items() if seat not in left}

    def _widest(self, scenario: Scenario, choices: Choices) -> Schedule:
        return scenario.set(_widening(self.side, choices)).with_kill_orders_of(scenario).schedule

    def _widest_allowed(self) -> Schedule:
        """It drops the choices that the game refuses here, as it does guarding beside a defence that must be solved."""
        try:
            return self._widest(self.scenario, self.choices)
        except InputError:
            allowed: Choices = {}
        for key in dict.fromkeys(seat.key for seat in self.choices):
            more = {seat: choice for seat, choice in self.choices.items() if seat in allowed or seat.key == key}
            try:
                self._widest(self.scenario, more)
                allowed = more
            except InputError:
                continue
        self.choices = allowed
        return self._widest(self.scenario, allowed)

    def _can_matter(self, seat: Seat, widest: Schedule) -> bool:
        choice, combat = self.choices[seat], widest[self.names.index(seat.encounter)]
        groups = zip(combat.shape.groups[self.side], combat.numbers[self.side], strict=True)
        own = (numbers for group, numbers in groups if group.name == seat.who)
        return not isinstance(choice, GroupChoice) or choice.can_matter(next(own))

    def schedule(self, settings: Settings) -> Schedule:
        tactics = frozenset(
            (seat, value.tactic)
            for seat, value in settings.items()
            if seat.key == Focusing.key and value.tactic != self.choices[seat].value.tactic
        )
        if tactics not in self._books:
            changed = self.scenario.set(
                {join_path((*path_of(seat, self.side), "target")): one for seat, one in tactics}
            )
            self._books[tactics] = Playbook(changed, self.side, self.choices, self._widest(changed, self.choices))
        return self._books[tactics].schedule(settings)
