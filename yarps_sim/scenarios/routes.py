"""The routes of a day. An encounter that lies on one is left out when the party takes another."""

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.api.validation import read_text


def route_of(table: object, key: str = "route") -> str:
    """The route that an encounter names, as it is written, or ""."""
    written = get(table, key, False) if isinstance(table, dict) else False
    with at(key):
        return "" if fold(str(written)) == "false" else read_text(written)


def routes_of(data: Table) -> list[str]:
    """Each route, in the order in which the file first names it."""
    routes: list[str] = []
    for name, table in data.get("encounters", {}).items():
        with at("encounters", name):
            if (route := route_of(table)) and not find(route, routes):
                routes.append(route)
            if len(routes) > limits.ROUTES:
                raise InputError(f"a day is limited to {limits.ROUTES} routes.", "route")
    return routes


def chosen_route(data: Table, routes: list[str]) -> str:
    """The route that is played, or "" in a day that has none."""
    if not (chosen := route_of(data, "chosen_route")):
        return routes[0] if routes else ""
    if route := find(chosen, routes):
        return route
    error = unknown("route", chosen, routes, "chosen_route")
    error.cause = f"no encounter lies on the route {shown(chosen)}."
    error.hint = error.hint or "Give an encounter that `route`."
    raise error


def lies_on(table: object, route: str) -> bool:
    """Whether an encounter, as it is written, is met on that route."""
    return fold(route_of(table)) in ("", fold(route))
