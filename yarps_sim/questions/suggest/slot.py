"""The fight that is to be filled, and the changes that put new foes in place of its old ones."""

import re
from dataclasses import dataclass, replace

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, choose, find, fold, get
from yarps_sim.combat.shape import FOES
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry, head_count
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import listed

NOT_PLAYED = ("count", "notes", "tags")  # keys that make no difference to how one creature fights
# Keys that a change can undo, with the values that do so. Any other key of an old entry stays for good.
UNDONE: Table = {"arrives": 1, "flees": False, "guards": False, "only_if": False, "line": "front", "conjured": False}


@dataclass(frozen=True)
class Foes:
    """Some creatures of one kind."""

    creature: Creature
    count: int
    sent_back: bool = False  # to the back line, where their entry does not put them

    @property
    def placing(self) -> Table:
        return {"count": self.count, **({"line": "back"} if self.sent_back else {})}

    @property
    def entry(self) -> Table:
        return merge(self.creature.entry, self.placing)


Lineup = tuple[Foes, ...]


def as_played(entry: Table) -> Table:
    """The keys that matter in a fight. A roster's cells are all text, so numbers are turned back into numbers."""
    return {
        key: int(value) if isinstance(value, str) and re.fullmatch(r"0|[1-9][0-9]{0,8}", value) else value
        for key, value in entry.items()
        if fold(key) not in NOT_PLAYED
    }


def _index_of(scenario: Scenario, name: str | None) -> int:
    names = [encounter.name for encounter in scenario.encounters]
    if name is not None:
        if not scenario.is_series:
            raise InputError("this scenario is one fight, and has no encounters to choose from. Leave this out.")
        paths = [one.path for one in scenario.every_encounter]
        behind = scenario.every_encounter[: paths.index(scenario.encounters[0].path)]
        if scenario.encounters[0].now and find(name, [one.name for one in behind]):
            raise InputError(f"the party is past {name} by now.", syntax="To fill it anyway, add --set now=false.")
        elsewhere = {one.name: one.circumstances.route for one in scenario.every_encounter if one.name not in names}
        if route := get(elsewhere, name):
            problem = f"{name} lies on the route {route}, and the party takes {scenario.route}."
            raise InputError(problem, hint="Choose that route.", syntax=f'Add --set "chosen_route={route}".')
        return names.index(choose("encounter", name, names))
    fights = [index for index, encounter in enumerate(scenario.encounters) if not encounter.hazard]
    empty = [index for index in fights if not head_count(scenario.encounters[index].sides[FOES])]
    if not fights:
        raise InputError("this day has only hazards. Add an encounter to fill.")
    if len(empty or fights) > 1:
        raise InputError(f"say which encounter to fill. The fights are {listed([names[i] for i in fights], 12)}.")
    return (empty or fights)[0]


class Slot:
    """One fight of a scenario: the one that is named, or else its only fight, or its only one without foes."""

    def __init__(self, scenario: Scenario, name: str | None) -> None:
        if not head_count(scenario.party):
            raise InputError("there is no party to make up an encounter for. Add a hero.", "party")
        with at("encounter"):
            self.scenario, self.index = scenario, _index_of(scenario, name)
            self.encounter: Encounter = scenario.encounters[self.index]
            if self.encounter.hazard:
                raise InputError(f"{self.encounter.name} is a hazard, which has no foes. Name a fight.")
        if not self.index:
            scenario.check_not_in_progress("its foes are settled. `adjust` changes what is still to come")
        self.rules = self.encounter.rules
        self.path: Parts = (*self.encounter.path, "foes")
        self.old: dict[Parts, GroupEntry] = {path: group for path, group in scenario.groups() if path[:-1] == self.path}
        self._old_by_name = {fold(group.name): group for group in self.old.values()}

    def _mends(self, old: GroupEntry, foes: Foes) -> Table | None:
        """The keys that make an old entry into these foes. None if it differs in more than its placing."""
        has, wanted = ({fold(key): value for key, value in as_played(one).items()} for one in (old.entry, foes.entry))
        has, wanted = UNDONE | has, UNDONE | wanted
        differing = [key for key in has | wanted if has.get(key) != wanted.get(key)]
        return {key: wanted[key] for key in differing} if UNDONE.keys() >= set(differing) else None

    def _is_free(self, name: str, foes: Foes) -> bool:
        """Whether the name brings no keys of its own. A change is laid over an old entry, and cannot remove any."""
        if old := self._old_by_name.get(fold(name)):
            return self._mends(old, foes) is not None
        return bool(foes.creature.row) or fold(name) not in self.scenario.bestiary

    def names(self, lineup: Lineup) -> list[str]:
        """What the new foes are called: by their own names where those are free, and otherwise as "New Orc"."""
        names: list[str] = []
        for foes in lineup:
            name = re.sub(r"^\*$|=", "-", foes.creature.name)  # these have a meaning in a path
            while not self._is_free(name, foes) or fold(name) in map(fold, names):
                name = f"New {name}"
            names.append(name)
        return names

    def changes(self, lineup: Lineup) -> Table:
        """The paths and values that send the old foes away and bring these."""
        names = self.names(lineup)
        staying = set(map(fold, names))
        changes: Table = {
            join_path((*path, "count")): 0
            for path, group in self.old.items()
            if group.sheet.count and fold(group.name) not in staying
        }
        for name, foes in zip(names, lineup, strict=True):
            row, old = foes.creature.row, self._old_by_name.get(fold(name))
            if old or (row and row.name == name):
                keys = {"count": foes.count, **(self._mends(old, foes) or {})} if old else foes.placing
                changes |= {join_path((*self.path, name, key)): value for key, value in keys.items()}
            else:
                start = {"from": row.name} if row else as_played(foes.creature.entry)
                changes[join_path((*self.path, name))] = merge(start, foes.placing)
        return changes

    def filled(self, lineup: Lineup) -> Scenario:
        return self.scenario.set(self.changes(lineup))

    def check_objectives(self, star: Creature | None) -> None:
        """Refuse to replace a foe on whom the fight's `wins` or `loses` depends."""
        no_doorway = self.encounter.circumstances.model_copy(update={"doorway": ()})  # others can hold that
        named = names_mentioned(replace(self.encounter, sides=([], []), circumstances=no_doorway))
        staying = self.names((Foes(star, 1),)) if star else []
        for group in self.old.values():
            if named & set(map(fold, (group.name, *group.member_names))) - set(map(fold, staying)):
                raise InputError(
                    f"how this fight is won or lost depends on {group.name}, who would be replaced.",
                    hint=f"Build round {group.name}, or remove that condition.",
                    syntax=f'To build round them, add --with "{group.name}".',
                )
