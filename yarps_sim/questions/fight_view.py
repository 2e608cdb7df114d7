"""A fight's result for a reader: one screen, and its charts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from yarps_sim.engine.combat import OUTCOMES, SIDES
from yarps_sim.results.charts import Bars, Chart, Histogram
from yarps_sim.results.document import Block, Document, Grid, Lines, first_rows
from yarps_sim.results.figures import NAMES
from yarps_sim.results.result import Charts
from yarps_sim.scenarios.encounters import Group, head_count, retreat_at
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted, listed, percent, percent_with_error, share

if TYPE_CHECKING:
    from yarps_sim.questions.fight_result import FightResult

SMALL_PARTY = 8  # in a larger one someone nearly always falls, and what matters is how many


def _label(name: str, count: int) -> str:
    return f"{name} ×{count}" if count > 1 else name


def _understood(group: Group) -> str:
    sheet = group.sheet
    return "; ".join([sheet.summary, *[f"targets {sheet.target}"] * bool(sheet.target), *sheet.notes])


def understood(scenario: Scenario) -> Grid:
    """Each combatant as the program read him."""
    rows = [
        [
            (f"{path[1]}: " if len(path) > 2 else "") + _label(group.name, group.sheet.count),
            path[-2],
            _understood(group),
        ]
        for path, group in scenario.groups()
        if group.sheet.count
    ]
    return Grid("", ["Combatant", "Side", "As understood"], first_rows(rows, 40), (0, 1, 2))


def notes(scenario: Scenario, others: Iterable[Scenario] = ()) -> Iterator[str]:
    """A rule is called unused only if the other scenarios of the same answer do not use it either."""
    for encounter in scenario.encounters:
        where = f"{encounter.name}: " if scenario.is_series else ""
        if encounter.circumstances.surprised in SIDES:
            yield f"{where}Surprised, and idle in round 1: the {encounter.circumstances.surprised}."
        for side, groups in enumerate(encounter.sides):
            if limit := retreat_at(encounter, side):
                yield f"{where}Retreat of the {SIDES[side]}: with {limit} of {head_count(groups)} down."
    for side, members in enumerate(zip(*(combat.sides for combat in scenario.plan), strict=True)):
        for own in members:
            if any(m.conjured for m in own) and not any(m.casts("conjure") for m in own):
                yield f"Nobody of the {SIDES[side]} can conjure, so the conjured never join."
    unused = scenario.unused_rules
    for other in others if unused else ():
        if not (unused := [path for path in unused if path in other.unused_rules]):
            break
    if unused:
        yield f"Nobody here uses {listed(unused)}: the fight is the same without."


def verdict(result: FightResult) -> str:
    return f"{result.danger.title()}: {result.danger_reason}."


def focus_phrase(focus: FightResult) -> str:
    wins = "" if "loses" in focus.danger_reason else f", and the party wins {percent(focus.measure('party'))}"
    return f"the foes focus on the weakest, it is {focus.danger}: {focus.danger_reason}{wins}"


def group_risks(result: FightResult) -> list[tuple[str, str, dict[str, Estimate]]]:
    """For one member of each group, on average."""
    rows = []
    for (group, side), members in groupby(result.combatants, lambda risk: (risk.group, risk.side)):
        own = list(members)
        chances = {s: result.chance(sum(risk.counts[s] for risk in own) / len(own)) for s in own[0].counts}
        rows.append((_label(group, len(own)), side, chances))
    return rows


def _risks(result: FightResult) -> Grid:
    life, left = result.scenario.game.life, defaultdict(list)
    for row in [] if result.is_day else result.rows("left"):
        if row["stat"] == life:
            left[row["side"], row["group"]].append(row["mean"])
    means = {(side, _label(group, len(own))): f"{np.mean(own):.1f}" for (side, group), own in left.items()}
    worth_showing = any(mean > 1 for own in left.values() for mean in own)
    rows = [
        [name, *map(percent, chances.values()), *[means.get((side, name), "")] * worth_showing]
        for name, side, chances in group_risks(result)
    ]
    header = [state.replace("_", " ").capitalize() for state in result.scenario.game.states]
    return Grid(
        "",
        ["Risk to each", *header, *[f"{life.removesuffix('_left').title()} left after a win"] * worth_showing],
        first_rows(rows, 40),
    )


def _encounters(result: FightResult) -> Grid:
    rows = [
        [part.title, percent(result.reached(part))]
        + (
            [part.danger, *(percent(part.measure(m)) for m in ("party", "any_down", "any_death"))]
            if part.runs != 0
            else ["not reached", "", "", ""]
        )
        for part in result.encounters
    ]
    return Grid("", ["Encounter", "Reached", "Danger", "Party wins", "Someone is down", "Someone dies"], rows, (0, 2))


def document(result: FightResult) -> Document:
    def line(*names: str) -> str:
        return (
            ", ".join(f"{NAMES[name]} {percent_with_error(result.measure(name))}" for name in names).capitalize() + "."
        )

    if result.runs == 0:
        return Document(result.title, ["No day reached this encounter."], [], result.footer)
    rounds, stuck = result.rounds, ["unresolved"] * (result.measure("unresolved").value > 1e-9)
    lead = [verdict(result), line("party", "foes", *stuck), line("any_down", "any_death", "wipe")]
    if (party := len(fallen := result.rows("fallen")) - 1) > SMALL_PARTY:
        lead.append(f"On average {sum(row['fallen'] * row['value'] for row in fallen):.1f} of the {party} go down.")
    capped = rounds.p90 >= result.scenario.ruleset.rules.max_rounds and stuck
    most = "the unresolved count until they are stopped" if capped else f"9 in 10 are over by round {rounds.p90}"
    lead.append(f"It lasts {rounds.mean.value:.1f} rounds on average; {most}.")
    if result.is_day:
        lead[0] = f"The whole day is {lead[0][0].lower()}{lead[0][1:]}"
    if others := [label for label in result.possible_dangers() if label != result.danger]:
        lead[0] += f" Within sampling error of {listed(others)}."
    extra = []
    lead += [f"If {focus_phrase(result.focus)}."] if result.focus else []
    if (coin := result.coin) and result.first_strike.sign:
        extra.append(
            f"The party wins {percent(coin['party'])} when it goes first on ties, "
            f"and {percent(coin['foes'])} when the foes do."
        )
    extra += [*notes(result.scenario), f"Not modelled: {result.scenario.game.not_modelled}."]
    blocks: list[Block] = [understood(result.scenario), _encounters(result), _risks(result)]
    if result.readings:
        lead.append(result.readings.verdict)
        blocks.append(result.readings.grid())
    return Document(result.title, lead, [*blocks, Lines("", extra)], result.footer)


def _outcomes(result: FightResult) -> Chart:
    series, lengths = {}, result.rows("lengths")
    for outcome in OUTCOMES:
        rows = [row for row in lengths if row["outcome"] == outcome]
        if rows or outcome != "unresolved":
            name = f"{NAMES[outcome].capitalize()}, {percent(result.measure(outcome))}"
            series[name] = tuple(
                np.array([row[key] for row in rows or [{"rounds": 1, "value": 0}]]) for key in ("rounds", "value")
            )
    return Histogram(f"{verdict(result)[:-1]} ({result.title})", series, "Rounds")  # type: ignore[arg-type]


def _risk(result: FightResult) -> Chart:
    party = [(risk.name, risk.chances) for risk in result.combatants if risk.side == "party"]
    if len(party) > 12:
        party = [(name, chances) for name, side, chances in group_risks(result) if side == "party"]
    party.sort(key=lambda pair: -pair[1]["down"].value)
    down, dead = (np.array([chances[state].value for _, chances in party]) for state in ("down", "dead"))
    title = f"{party[0][0]} is most at risk: down {percent(party[0][1]['down'])} of the time"
    return Bars(title, [name for name, _ in party], {"Down, not dead": list(down - dead), "Dead": list(dead)}, "Chance")


def _fallen(result: FightResult) -> Chart:
    chances = np.array([row["value"] for row in result.rows("fallen")])
    title = f"Most often {counted(int(chances.argmax()), 'party member')} down; none in {share(chances[0])} of fights"
    return Histogram(title, {"": (np.arange(chances.size), chances)}, "Members of the party down")


def _threat(result: FightResult) -> Chart:
    rolls: dict[tuple[str, ...], list[tuple[int, float]]] = defaultdict(list)
    for row in result.rows("threat"):
        rolls[row["group"], row["side"], row["combatant"], row.get("encounter", "")].append(
            (row["threat"], row["chance"])
        )
    # One line for each group, by its first member; and groups that roll alike share a line.
    firsts = {who[:2]: tuple(own) for who, own in reversed(rolls.items())}
    alike: dict[tuple[tuple[int, float], ...], list[str]] = defaultdict(list)
    for (group, side), own in reversed(firsts.items()):
        alike[own].append(f"{group} ({side})" if side == "foes" and (group, "party") in firsts else group)
    ranked = sorted(alike, key=lambda own: -sum(threat * chance for threat, chance in own))
    series = {listed(alike[own], 2): (np.array([t for t, _ in own]), np.array([c for _, c in own])) for own in ranked}
    best, (threats, chances) = next(iter(series.items()))
    title = f"Most threat: {best}, {threats @ chances:.1f} on average" + " (the top 8 are shown)" * (len(series) > 8)
    return Histogram(title, series, "Threat", at_least=True)


def _flow(result: FightResult) -> Chart:
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    reached = {part.title: result.reached(part).value for part in result.encounters}
    for row in result.rows("flow"):
        if row["into"] != "resilience":
            sums[row["into"]][SIDES.index(row["side"])] += row["mean"] * reached.get(row.get("encounter", ""), 1)
    life = result.scenario.game.life
    order = [name for name in (life, "armour", *sums) if name in sums]
    total = sum(own[0] for own in sums.values())
    title = f"{share(sums[life][0] / total if total else 0)} of the threat against the party reaches {life.title()}"
    series = {name.title(): sums[name] for name in order} or {"": [0.0, 0.0]}
    return Bars(
        title,
        ["Against the party", "Against the foes"],
        series,
        "Threat in an average fight, by what took it",
        percent=False,
    )


def charts(result: FightResult) -> Charts:
    kinds = {"outcomes": _outcomes, "risk": _risk, "fallen": _fallen}
    if "toughness" in result.combat.WORN and result.rows("threat"):
        kinds |= {"threat": _threat, "flow": _flow}
    return {name: partial(make, result) for name, make in kinds.items()}
