"""A scenario's party and rules, in a plain fight that has nothing of its story."""

from collections.abc import Mapping

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, fold
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.scenarios.encounters import plain_fight
from yarps_sim.scenarios.files.layers import Layer
from yarps_sim.scenarios.mentions import by_group, in_traits
from yarps_sim.scenarios.scenario import Scenario

Mix = Mapping[Creature, int]  # how many of each


class Arena:
    def __init__(self, scenario: Scenario) -> None:
        party, library = scenario.party, scenario.ruleset.library
        self.encounter = plain_fight(party, [], scenario.ruleset)
        self._table = {key: scenario.data[key] for key in ("system", "rules", "traits") if key in scenario.data}
        self._heroes = {hero.name: hero.entry for hero in party}
        # Whoever else a hero or a trait names must be known, and so is there with a count of 0.
        mentions = [*in_traits(library.traits[key] for key in library.defined)]
        mentions += [mention for hero in party for mention in by_group(hero)]
        named = {fold(mention.name) for mention in mentions}
        named -= {fold(name) for hero in party for name in (hero.name, *hero.member_names)}
        self._absent = {
            name: (path[-2], group.sheet.conjured)
            for path, group in scenario.groups()
            for name in (group.name, *group.member_names)
            if fold(name) in named
        }

    def against(self, mix: Mix) -> Scenario:
        foes = {creature.name: merge(creature.entry, {"count": count}) for creature, count in mix.items()}
        sides: Table = {"party": dict(self._heroes), "foes": foes}
        any_entry, present = next(iter(mix)).entry, set(map(fold, foes))
        for name, (side, is_conjured) in self._absent.items():
            if fold(name) not in present:
                sides[side][name] = merge(any_entry, {"count": 0, "conjured": is_conjured})
        return Scenario([Layer("", self._table | sides, None)])
