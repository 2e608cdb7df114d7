"""The part of a day that is behind: which route the party has taken, and how each earlier encounter ended."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, choose, find, fold, get
from yarps_sim.combat.past import ENDINGS_MEANT, WAS_AVOIDED, recalls
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.possible_values import holds_after
from yarps_sim.scenarios.routes import chosen_route, route_of
from yarps_sim.stats.conditions import ENDINGS

NOT_PLAYED = "passed_over"
WON = (*ENDINGS_MEANT["won"], WAS_AVOIDED)
MOST_PASTS = 1000  # that are tried, to find one that leads to an encounter


def routes_left(now: Table, data: Table, routes: list[str]) -> list[str]:
    """Those that `[now]` does not rule out, with the one that is played first. A day without routes has just ""."""
    encounters = data.get("encounters", {})
    with at("now", "past"):
        past = as_table(now.get("past", {}))
    passed = [name for name, ending in past.items() if find(str(ending), [NOT_PLAYED])]
    for name in (now.get("encounter", ""), *(name for name in past if name not in passed)):
        if taken := find(route_of(get(encounters, str(name))), routes):
            return [taken]
    # An encounter with no `only_if` is passed over only by taking another route.
    tables = (table for name in passed if isinstance(table := get(encounters, name), dict))
    not_taken = [route_of(table) for table in tables if fold(str(get(table, "only_if", False))) == "false"]
    every = list(dict.fromkeys([chosen_route(data, routes), *routes]))
    return [route for route in every if not find(route, not_taken)] or every


def endings_of(encounter: Encounter) -> list[str]:
    """What `past` can say of it, if it was not passed over. The first is the default."""
    if encounter.is_skipped:
        return ["objective_met" if encounter.is_a_pause else WAS_AVOIDED]
    played = ENDINGS if encounter.is_fight else ("objective_met", "objective_failed", "party_down")
    return [*played, *([WAS_AVOIDED] if "avoid_check" in encounter.tests() else [])]


def _check_can_end_so(encounter: Encounter, ending: str, is_played: bool | None) -> None:
    if ending == WAS_AVOIDED and ending not in endings_of(encounter):
        raise InputError("it has no `avoid_check`, so it cannot have been avoided.")
    if is_played is False:
        raise InputError("its `only_if` does not hold after the encounters before it, so it was passed over.")
    if ending not in WON and not encounter.circumstances.goes_on:
        raise InputError("the day would have ended there.", hint="To play on after a defeat, give it `goes_on = true`.")


def read_past(written: object, earlier: Sequence[Encounter], others: Sequence[str]) -> dict[str, str]:
    """The ending of each of the `earlier` encounters that was played. `others` names the rest of the file's."""
    given = {}
    for name, ending in as_table(written).items():
        with at(name):
            if find(name, others) and find(str(ending), [NOT_PLAYED]):
                continue
            if find(name, others):
                raise InputError("it does not come before the encounter in progress, on the route that is played.")
            proper = choose("encounter", name, [encounter.name for encounter in earlier])
            given[proper] = choose("ending", ending, (*ENDINGS, WAS_AVOIDED, NOT_PLAYED))
    past: dict[str, str] = {}
    for encounter in earlier:
        only_if = encounter.circumstances.only_if
        is_played = holds_after(only_if, past) if only_if else True
        if only_if and only_if.words & {"rounds", "passes"} and encounter.name in given:
            is_played = None  # those are not kept, so what is said of it stands
        ending = given.get(encounter.name, NOT_PLAYED if is_played is False else endings_of(encounter)[0])
        if ending != NOT_PLAYED:
            with at(encounter.name):
                _check_can_end_so(encounter, ending, is_played)
            past[encounter.name] = ending
    return past


def past_that_leads_to(encounter: Encounter, earlier: Sequence[Encounter]) -> Table:
    """A `past` after which its `only_if` can hold. It is empty if the default will do, or if none is found."""
    if not (only_if := encounter.circumstances.only_if):
        return {}
    asked, options = [recall.name for recall in recalls(only_if)], {}
    for one in reversed(earlier):
        if find(one.name, asked):
            options[one.name] = [None, *endings_of(one), *([NOT_PLAYED] if one.circumstances.only_if else [])]
            asked += [recall.name for recall in recalls(own)] if (own := one.circumstances.only_if) else []
    for endings in islice(product(*options.values()), MOST_PASTS):
        written = {name: ending for name, ending in zip(options, endings, strict=True) if ending}
        with suppress(InputError):  # such a past cannot be
            if holds_after(only_if, read_past(written, earlier, ())) is not False:
                return dict(reversed(written.items()))
    return {}
