"""Why changes leave the fights as they were."""

from collections.abc import Iterator, Sequence

from yarps_sim.scenarios.scenario import Scenario


def off_the_route(one: Scenario, other: Scenario) -> str:
    """Where two versions that give the same fights do differ, in words that can follow "it counts", if anywhere."""
    for route in one.open_routes:
        if route != one.route and route in other.open_routes:
            taken = {"chosen_route": route}
            if one.set(taken).schedule != other.set(taken).schedule:
                return f"on the route {route}, and the chosen_route is {one.route}"
    return ""


def all_the_same(versions: Sequence[Scenario], noun: str) -> Iterator[str]:
    """Warn if every value or cell gives the same fights."""
    first, last = versions[0], versions[-1]
    if len(versions) > 1 and all(version.schedule == first.schedule for version in versions):
        where = off_the_route(first, last)
        why = f"what is varied counts {where}" if where else "nothing that is varied counts in it"
        yield f"Every {noun} is the same fight: {why}."
