"""Reading the party, the routes and the encounters of a scenario's merged data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, fold, get
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.api.validation import read_text
from yarps_sim.scenarios.encounter_keys import read_circumstances
from yarps_sim.scenarios.encounters import Encounter, check_sizes, read_series, written_sides
from yarps_sim.scenarios.groups import GroupEntry, read_side
from yarps_sim.scenarios.now.over import check_goes_on
from yarps_sim.scenarios.now.past import routes_left
from yarps_sim.scenarios.now.reading import in_progress, written_now
from yarps_sim.scenarios.objectives import check_arrival, check_encounter
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.recalls import check_recalls, remembering
from yarps_sim.scenarios.rosters.bestiary import Bestiary
from yarps_sim.scenarios.routes import chosen_route, routes_of
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.unclear_names import check_strangers
from yarps_sim.scenarios.unknown_names import check_names


@dataclass(frozen=True)
class Contents:
    rules: Ruleset
    party: list[GroupEntry] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    route: str = ""
    encounters: list[Encounter] = field(default_factory=list)  # those that are played
    every_encounter: list[Encounter] = field(default_factory=list)  # of the other routes too, in the file's order
    groups: list[tuple[Parts, GroupEntry]] = field(default_factory=list)  # each as it is written, with its path


def _read_day(
    data: Table, party: list[GroupEntry], rules: Ruleset, bestiary: Bestiary, routes: list[str], taken: str
) -> tuple[list[Encounter], list[Encounter]]:
    """The encounters of the route that is taken, and those of every route."""
    by_name: dict[str, Encounter] = {}
    for route in [*(other for other in routes if other != taken), taken]:
        played = remembering(list(read_series(data, party, rules, bestiary, route)))
        if len(played) == 1 and played[0].circumstances.only_if:
            problem = "the only encounter of a day cannot be passed over."
            raise InputError(problem, *played[0].path, "only_if", hint="Use `avoid_check`.")
        by_name |= {encounter.path[1]: encounter for encounter in played}
    return played, [by_name[name] for name in data["encounters"]]


def _written_groups(
    data: Table, party: list[GroupEntry], encounters: list[Encounter]
) -> Iterator[tuple[Parts, GroupEntry]]:
    read: dict[Parts, list[GroupEntry]] = {("party",): party}
    for encounter in encounters:
        read |= {(*encounter.path, name): side for name, side in zip(SIDES, encounter.sides, strict=True)}
    for path, written in written_sides(data).items():
        groups = read[path]
        if len(path) > 1 and path[-1] == "party":  # it names only those whom it changes
            by_name = {fold(group.name): group for group in groups}
            groups = [by_name.get(fold(name)) or by_name[fold(read_text(name))] for name in written]
        yield from (((*path, name), group) for name, group in zip(written, groups, strict=True))


def _check_names(groups: Sequence[tuple[Parts, GroupEntry]], encounters: Sequence[Encounter], rules: Ruleset) -> None:
    """Check all that names a combatant or an encounter, once all are known."""
    groups = [*groups, *(pair for encounter in encounters for pair in encounter.gained())]
    check_names(groups, rules)
    check_strangers(encounters)
    for encounter in encounters:
        with at(*encounter.path):
            check_encounter(encounter, [group for _, group in groups])
    for path, group in groups:
        with at(*path):
            check_arrival(group, rules)
    check_recalls(encounters)


def read_contents(data: Table, title: str, rules: Ruleset, bestiary: Bestiary) -> Contents:
    check_sizes(data, bestiary)
    party = read_side(data, "party", rules, bestiary)
    routes = routes_of(data)
    route = chosen_route(data, routes)
    if (now := written_now(data)) is not None:
        route = routes_left(now, data, routes)[0]
    if "encounters" in data:
        encounters, every = _read_day(data, party, rules, bestiary, routes, route)
    else:
        foes = read_side(data, "foes", rules, bestiary)
        encounters = every = [Encounter(title, (party, foes), read_circumstances(data), rules)]
    groups = list(_written_groups(data, party, every))
    _check_names(groups, every, rules)
    if now is not None:
        with at("now"):
            encounters = in_progress(now, encounters, every)
            check_goes_on(encounters[0])
    if any(encounter.rules is not rules for encounter in encounters):
        written = {one.path[1]: data["encounters"][one.path[1]] for one in encounters}
        rules = rules.noting({name: get(table, "rules", {}) for name, table in written.items()})
    return Contents(rules, party, routes, route, encounters, every, groups)
