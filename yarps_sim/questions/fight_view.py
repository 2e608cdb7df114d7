"""A fight's result in sentences and tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import fmean
from typing import Any

from yarps_sim.fighting.combat import SIDES
from yarps_sim.games.game import Game
from yarps_sim.questions.fight_figures import FightFigures
from yarps_sim.questions.words import group_label
from yarps_sim.results.document import Block, Document, Grid, Lines, first_rows
from yarps_sim.results.figures import NAMES
from yarps_sim.scenarios.encounters import Encounter, Group, head_count, retreat_at
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised, listed, percent, percent_with_error

SMALL_PARTY = 8  # in a larger one someone nearly always falls, and what matters is how many


def life_name(game: Game[Any, Any]) -> str:
    return game.life.removesuffix("_left").title()


def _understood(group: Group) -> str:
    parts = [group.sheet.summary]
    if target := group.sheet.target:
        parts.append(f"targets {target if isinstance(target, str) else ', then '.join(target)}")
    return "; ".join([*parts, *group.sheet.notes])


def understood(scenario: Scenario) -> Grid:
    """Each combatant as the program read him."""
    rows = [
        [
            (f"{path[1]}: " if len(path) > 2 else "") + group_label(group.name, group.sheet.count),
            path[-2],
            _understood(group),
        ]
        for path, group in scenario.groups()
        if group.sheet.count
    ]
    return Grid("", ["Combatant", "Side", "As understood"], first_rows(rows, 40), (0, 1, 2))


def not_played(scenario: Scenario) -> list[str]:
    """Each combatant's abilities that count for nothing, as in "Marsh Hag's Evil eye"."""
    groups = [group for _, group in scenario.groups() if group.sheet.count and group.sheet.not_played]
    return list(dict.fromkeys(f"{group.name}'s {listed(list(group.sheet.not_played), 50)}" for group in groups))


def warnings(scenario: Scenario) -> list[str]:
    """What a GM should know before he trusts a verdict."""
    unplayed = not_played(scenario)
    return [f"Not played: {'; '.join(unplayed)}."] if unplayed else []


def unused_rules(scenario: Scenario, others: Iterable[Scenario] = ()) -> Iterator[str]:
    """A rule is called unused only if the other scenarios of the same answer do not use it either."""
    unused = scenario.unused_rules
    for other in others if unused else ():
        if not (unused := [path for path in unused if path in other.unused_rules]):
            break
    if unused:
        yield f"Nobody here uses {listed(unused)}: the fight is the same without."


def circumstances(encounter: Encounter) -> Iterator[str]:
    if encounter.circumstances.surprised in SIDES:
        yield f"Surprised, and idle in round 1: the {encounter.circumstances.surprised}."
    for side, groups in enumerate(encounter.sides):
        if limit := retreat_at(encounter, side):
            yield f"Retreat of the {SIDES[side]}: with {limit} of {head_count(groups)} down."


def all_circumstances(scenario: Scenario) -> Iterator[str]:
    for encounter in scenario.encounters:
        where = f"{encounter.name}: " if scenario.is_series else ""
        yield from (where + line for line in circumstances(encounter))


def notes(scenario: Scenario, others: Iterable[Scenario] = ()) -> list[str]:
    return [*all_circumstances(scenario), *unused_rules(scenario, others)]


def verdict(result: FightFigures) -> str:
    label = f"The whole day is {result.danger}" if result.is_day else result.danger.title()
    text = f"{label}: {result.danger_reason}."
    if others := [label for label in result.possible_dangers() if label != result.danger]:
        text += f" Within sampling error of {listed(others)}."
    return text


def summary(result: FightFigures) -> list[str]:
    """Who wins, at what cost, and how fast."""

    def line(*names: str) -> str:
        return capitalised(", ".join(f"{NAMES[name]} {percent_with_error(result.measure(name))}" for name in names))

    stalls = result.measure("unresolved").value > 1e-9
    outcomes = line("party", "foes", "unresolved") if stalls else line("party", "foes")
    lines = [f"{outcomes}.", f"{line('any_down', 'any_death')}."]
    if len(result.heroes) > SMALL_PARTY:
        fallen = sum(row["fallen"] * row["value"] for row in result.fallen_rows())
        lines.append(f"On average {fallen:.1f} of the {len(result.heroes)} go down.")
    rounds = result.rounds
    if stalls and rounds.p90 >= result.scenario.ruleset.rules.max_rounds:
        most = "the unresolved count until they are stopped"
    else:
        most = f"9 in 10 are over by round {rounds.p90}"
    return [*lines, f"It lasts {rounds.mean.value:.1f} rounds on average; {most}."]


def group_risks(result: FightFigures) -> list[tuple[str, str, dict[str, Estimate]]]:
    """For one member of each group, on average."""
    rows = []
    for (group, side), members in groupby(result.combatants, lambda risk: (risk.group, risk.side)):
        own = list(members)
        chances = {s: result.chance(fmean(risk.counts[s] for risk in own)) for s in own[0].counts}
        rows.append((group_label(group, len(own)), side, chances))
    return rows


def state_headings(game: Game[Any, Any]) -> list[str]:
    return [state.replace("_", " ").capitalize() for state in game.states]


def _risks(result: FightFigures) -> Grid:
    game, left = result.scenario.game, defaultdict(list)
    for row in [] if result.is_day else result.tables()["left"]():
        if row["stat"] == game.life:
            left[row["side"], row["group"]].append(row["mean"])
    means = {(side, group_label(group, len(own))): fmean(own) for (side, group), own in left.items()}
    risks = group_risks(result)
    header = ["Risk to each", *state_headings(game)]
    rows = [[name, *map(percent, chances.values())] for name, _, chances in risks]
    if any(mean > 1 for mean in means.values()):
        header.append(f"{life_name(game)} left when his side wins")
        for cells, (name, side, _) in zip(rows, risks, strict=True):
            cells.append(f"{means[side, name]:.1f}" if (side, name) in means else "")
    return Grid("", header, first_rows(rows, 40))


def encounters(result: FightFigures) -> Grid:
    rows = []
    for part in result.encounters:
        figures = ["not reached", "", "", ""]
        if part.runs != 0:
            figures = [part.danger, *(percent(part.measure(name)) for name in ("party", "any_down", "any_death"))]
        rows.append([part.title, percent(result.reached(part)), *figures])
    return Grid("", ["Encounter", "Reached", "Danger", "Party wins", "Someone is down", "Someone dies"], rows, (0, 2))


def not_modelled(scenario: Scenario) -> str:
    return f"Not modelled: {scenario.game.not_modelled}."


def document(result: FightFigures) -> Document:
    if result.runs == 0:
        return Document(result.title, ["No day reached this encounter."], [], result.footer)
    lead = [verdict(result), *warnings(result.scenario), *summary(result)]
    if result.worst_case:
        lead.append(result.worst_case)
    extra = [f"{capitalised(NAMES['wipe'])}: {percent_with_error(result.wipe)}."]
    if (coin := result.coin) and result.first_strike.sign:
        extra.append(
            f"The party wins {percent(coin['party'])} when it goes first on ties, "
            f"and {percent(coin['foes'])} when the foes do."
        )
    extra += [*notes(result.scenario), not_modelled(result.scenario)]
    blocks: list[Block] = [understood(result.scenario), encounters(result), _risks(result)]
    if result.readings:
        lead.append(result.readings.verdict)
        blocks.append(result.readings.grid())
    return Document(result.title, lead, [*blocks, Lines("", extra)], result.footer)
