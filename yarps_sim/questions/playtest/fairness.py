"""What a playtest says of the roles as they are."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

from yarps_sim.base.names import Table
from yarps_sim.questions.shared.many_fights.measures import GAIN, ROLE_GAP, TOO_FEW, measure_called
from yarps_sim.questions.shared.many_fights.notes import against
from yarps_sim.questions.shared.many_fights.roles import Roles
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Grid
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Rows
from yarps_sim.stats.estimates import Estimate, holm
from yarps_sim.stats.phrases import capitalised, listed, signed

AGAINST_THE_MEAN = "Points of the party's wins, against the mean of the roles"
METHOD = (
    "One hero of each party takes every role in turn, with its gear and with points spent at random, in an even fight. "
    "Duels are left out. A role's best and worst are picked from several, so luck makes them look further apart."
)


def _gains(roles: Roles, parts: Mapping[str, Sequence[int]], by: str) -> Panel:
    """Each role's gain in each part of the fights."""
    found = {(role, part): roles.gain(role, rows) for role in roles.names for part, rows in parts.items()}
    shown = set(compress(found, holm([gain.p for gain in found.values()])))
    lines = [
        PanelLine(
            capitalised(f"{role} {part}".strip()),
            {GAIN: gain.estimate}.get,
            {"role": role, "by": by, "part": part or "in all"},
            shown=[GAIN] if (role, part) in shown else [],
        )
        for (role, part), gain in found.items()
    ]
    return Panel("Role", [measure_called(GAIN)], lines, of_changes=True)


def overall(roles: Roles) -> Panel:
    return _gains(roles, {"": range(len(roles.fights))}, "all")


def by_level(roles: Roles) -> Panel:
    return _gains(roles, {f"at {points} points": rows for points, rows in roles.levels.items()}, "power")


def by_opposition(roles: Roles) -> Panel:
    return _gains(roles, {against(name): rows for name, rows in roles.oppositions.items()}, "opposition")


def _of_each_role(panel: Panel) -> dict[str, dict[str, Estimate]]:
    found: dict[str, dict[str, Estimate]] = {}
    for line, gain in panel.known(GAIN):
        found.setdefault(line.columns["role"], {})[line.columns["part"]] = gain
    return found


def _ranked(roles: Roles) -> list[str]:
    means = dict(zip(roles.names, roles.gains.mean(axis=0).tolist(), strict=True))
    return sorted(means, key=lambda role: -means[role])


def verdict(roles: Roles) -> list[str]:
    points, first, last = roles.widest
    gap = measure_called(ROLE_GAP).level(roles.gap)
    if gap == TOO_FEW:
        lines = ["These fights are too few to measure the gap between roles. Raise --fights."]
    elif roles.gap.low > 0:
        ahead = f"the {first} is ahead of the {last} by {gap} points of the party's wins"
        lines = [f"The roles are uneven: among {points}-point heroes, {ahead}."]
    else:
        lines = [f"At no one level is a role shown to be ahead of another. The largest gap is {gap} points of wins."]
    shown = overall(roles).largest(GAIN)
    for sign, place in ((1, "Above"), (-1, "Below")):
        if some := [f"the {line.columns['role']} ({signed(gain)})" for line, gain in shown if gain.sign == sign]:
            lines.append(f"{place} the mean, over all levels: {listed(some, len(some))}.")
    return lines


def grids(roles: Roles) -> Iterator[Grid]:
    levels, whole, places = (_of_each_role(panel(roles)) for panel in (by_level, overall, by_opposition))
    header = ["Role", *(f"{points} points" for points in roles.levels), "All"]
    rows = [
        [capitalised(role), *map(signed, [*levels[role].values(), *whole[role].values()])] for role in _ranked(roles)
    ]
    yield Grid(AGAINST_THE_MEAN, header, rows)
    if len(roles.oppositions) > 1:
        rows = []
        for role in _ranked(roles):
            worst, *_, best = sorted(places[role].items(), key=lambda item: item[1].value)
            rows.append([capitalised(role), *(cell for part, gain in (best, worst) for cell in (part, signed(gain)))])
        yield Grid("", ["Role", "Best", "", "Worst", ""], rows, (0, 1, 3))


def each_role(roles: Roles) -> list[Table]:
    """Over all levels, with the best role first."""
    return [
        {
            "name": role,
            "gain": roles.gain(role, range(len(roles.fights))).estimate,
            "oppositions": [
                {"name": name, "gain": roles.gain(role, rows).estimate} for name, rows in roles.oppositions.items()
            ],
        }
        for role in _ranked(roles)
    ]


def rows(roles: Roles) -> Rows:
    return [row for panel in (overall, by_level, by_opposition) for row in panel(roles).rows(name_the_measure=False)]


def chart(roles: Roles, has_variants: bool) -> Chart:
    panel, ranked = by_level(roles), _ranked(roles)
    lines = sorted(panel.lines, key=lambda line: ranked.index(line.columns["role"]))
    title = ("Under the old rules. " if has_variants else "") + verdict(roles)[0]
    return panel.with_lines(lines).chart(GAIN, title, "Points of wins, against the mean role")
