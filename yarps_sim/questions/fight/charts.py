"""A fight's charts."""

from collections import defaultdict
from functools import partial

import numpy as np

from yarps_sim.combat.shape import OUTCOMES, SIDES
from yarps_sim.questions.fight.figures import FightFigures
from yarps_sim.questions.fight.view import group_risks, life_name
from yarps_sim.questions.shared.course import view as course_view
from yarps_sim.results.charts import Bars, Chart, Histogram
from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE, NEITHER, Measure
from yarps_sim.results.result import Charts
from yarps_sim.stats.phrases import counted, listed, percent, share

MOST_LINES = 8


def _outcomes(result: FightFigures) -> Chart:
    series, harms, lengths = {}, [], result.tables()["lengths"]()
    for outcome in OUTCOMES:
        rows = [row for row in lengths if row["outcome"] == outcome]
        if rows or outcome != "unresolved":
            measure = Measure.of(outcome)
            harms.append(NEITHER if outcome == "unresolved" else measure.harm)  # so that it stands out from a defeat
            name = f"{measure.heading}, {percent(result.measure(outcome))}"
            series[name] = tuple(
                np.array([row[key] for row in rows or [{"rounds": 1, "value": 0}]]) for key in ("rounds", "value")
            )
    title = f"{result.danger.title()}: {result.danger_reason} ({result.title})"
    return Histogram(title, series, "Rounds", harms=harms)  # type: ignore[arg-type]


def _risk(result: FightFigures) -> Chart:
    party = [(risk.name, risk.chances) for risk in result.combatants if risk.side == "party"]
    if len(party) > 12:
        party = [(group.label, group.chances) for group in group_risks(result) if group.side == "party"]
    party.sort(key=lambda pair: -pair[1]["down"].value)
    down, dead = (np.array([chances[state].value for _, chances in party]) for state in ("down", "dead"))
    title = f"{party[0][0]} is most at risk: down {percent(party[0][1]['down'])} of the time"
    series = {"Dead": list(dead), "Down, not dead": list(down - dead)}
    return Bars(title, [name for name, _ in party], series, "Chance", harms=[MORE_IS_WORSE] * 2)


def _fallen(result: FightFigures) -> Chart:
    chances = np.array([row["value"] for row in result.fallen_rows()])
    title = f"Most often {counted(int(chances.argmax()), 'party member')} down; none in {share(chances[0])} of fights"
    counts = np.arange(chances.size)
    series = {"Nobody is down": (counts[:1], chances[:1]), "Someone is down": (counts[1:], chances[1:])}
    return Histogram(title, series, "Members of the party down", harms=[MORE_IS_BETTER, MORE_IS_WORSE])


def _rolls(result: FightFigures) -> Chart:
    roll = result.scenario.game.attack_roll
    rolls: dict[tuple[str, ...], list[tuple[int, float]]] = defaultdict(list)
    for row in result.tables()[roll]():
        rolls[row["group"], row["side"], row["combatant"], row.get("encounter", "")].append((row[roll], row["chance"]))
    # One line for each group, by its first member; and groups that roll alike share a line.
    firsts = {who[:2]: tuple(distribution) for who, distribution in reversed(rolls.items())}
    alike: dict[tuple[tuple[int, float], ...], list[str]] = defaultdict(list)
    harms: dict[tuple[tuple[int, float], ...], int] = {}
    for (group, side), distribution in reversed(firsts.items()):
        harm = MORE_IS_WORSE if side == "foes" else MORE_IS_BETTER
        harms[distribution] = harm if harms.get(distribution, harm) == harm else NEITHER
        alike[distribution].append(f"{group} ({side})" if side == "foes" and (group, "party") in firsts else group)
    ranked = sorted(alike, key=lambda distribution: -sum(total * chance for total, chance in distribution))
    series = {
        listed(alike[distribution], 2): (np.array([t for t, _ in distribution]), np.array([c for _, c in distribution]))
        for distribution in ranked
    }
    best, (totals, chances) = next(iter(series.items()))
    title = f"Most {roll}: {best}, {totals @ chances:.1f} on average"
    if len(series) > MOST_LINES:
        title += f" (the top {MOST_LINES} are shown)"
    return Histogram(title, series, roll.title(), at_least=True, harms=[harms[one] for one in ranked])


def _flow(result: FightFigures) -> Chart:
    game = result.scenario.game
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    reached = {part.title: result.reached(part).value for part in result.encounters}
    for row in result.tables()["flow"]():
        if row["into"] not in game.uncharted:
            sums[row["into"]][SIDES.index(row["side"])] += row["mean"] * reached.get(row.get("encounter", ""), 1)
    order = [name for name in dict.fromkeys((game.life, *game.stopped_by, *sums)) if name in sums]
    total = sum(by_side[0] for by_side in sums.values())
    through = sums[game.life][0] / total if total else 0
    return Bars(
        f"{share(through)} of the {game.attack_roll} against the party reaches {life_name(game)}",
        ["Against the party", "Against the foes"],
        {name.title(): sums[name] for name in order} or {"": [0.0, 0.0]},
        f"{game.attack_roll.title()} in an average fight, by what took it",
        percent=False,
        harms=[MORE_IS_WORSE if name == game.life else MORE_IS_BETTER for name in order],
        whose="the target",
    )


def _course(result: FightFigures) -> Chart:
    return course_view.chart(result.course)


def charts(result: FightFigures) -> Charts:
    kinds = {"outcomes": _outcomes, "risk": _risk, "fallen": _fallen}
    roll = result.scenario.game.attack_roll
    if roll and result.tables()[roll]():
        kinds |= {roll: _rolls, "flow": _flow}
    if not result.scenario.is_series and result.runs:  # the solver does not follow the course
        kinds["course"] = _course
    return {name: partial(make, result) for name, make in kinds.items()}
