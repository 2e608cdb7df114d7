"""A fight's result in sentences and tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from yarps_sim.base.names import fold
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.occasion import HazardEntry
from yarps_sim.questions.fight.figures import FightFigures
from yarps_sim.questions.fight.story import story, where_it_stands
from yarps_sim.questions.shared.path_words import group_label
from yarps_sim.questions.shared.target_words import differing_plans, how_they_pick, uneven_mirror
from yarps_sim.results.document import Document, Grid, Lines, Passage, first_rows
from yarps_sim.results.figures import NAMES, heading
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate, proportion
from yarps_sim.stats.phrases import capitalised, counted, how_often, listed, percent, percent_with_error

MOST_NPCS = 3  # whose risks the summary gives
NOTABLE = 0.01
RARE, FEWEST_FOR_A_LABEL = 0.05, 100  # the share of the days that reach an encounter, and their number
SMALL_PARTY = 8  # in a larger one someone nearly always falls, and what matters is how many


def life_name(game: Game[Any, Any]) -> str:
    return game.life.removesuffix("_left").title()


def _understood(group: GroupEntry) -> str:
    parts = [group.sheet.summary]
    if target := group.sheet.target:
        parts.append(f"targets {target}")
    return "; ".join([*parts, *group.sheet.notes])


def _where(path: Parts) -> str:
    if len(path) == 2:
        return ""
    return f"From {path[1]} on: " if path[2] == "gains" else f"{path[1]}: "


def understood(scenario: Scenario) -> Grid:
    """A table of the combatants as the program understood them. A hero comes again after each of his gains."""
    rows = [
        [
            _where(path) + group_label(group.name, group.sheet.entry.count),
            "foes" if path[-2] == "foes" else "party",
            _understood(group),
        ]
        for path, group in (*scenario.groups(), *scenario.gained())
        if group.sheet.count
    ]
    return Grid("", ["Combatant", "Side", "As understood"], first_rows(rows, 40), (0, 1, 2))


def _present(scenario: Scenario, encounter: Encounter | None) -> list[GroupEntry]:
    groups = [*encounter.sides[0], *encounter.sides[1]] if encounter else [group for _, group in scenario.groups()]
    return [group for group in groups if group.sheet.count]


def not_played(scenario: Scenario, encounter: Encounter | None = None) -> list[str]:
    """Each combatant's abilities that count for nothing, as in "Marsh Hag's Evil eye"."""
    each = [(group.name, list(scenario.not_played(group))) for group in _present(scenario, encounter)]
    return list(dict.fromkeys(f"{name}'s {listed(abilities, 50)}" for name, abilities in each if abilities))


def warnings(scenario: Scenario, encounter: Encounter | None = None) -> list[str]:
    """What a GM should know before trusting a verdict. With an encounter, other encounters' combatants are left out."""
    lines = [f"Not played: {'; '.join(unplayed)}."] if (unplayed := not_played(scenario, encounter)) else []
    assumed: dict[str, list[str]] = defaultdict(list)
    for group in _present(scenario, encounter):
        for text in group.sheet.entry.assumed:
            assumed[text].append(group.name)
    lines += [*scenario.warnings(), *uneven_mirror(scenario)]
    for text, names in assumed.items():
        lines.append(f"Assumed for {listed(list(dict.fromkeys(names)))}: {text.removesuffix('.')}.")
    return lines


def all_warnings(result: FightFigures) -> list[str]:
    """The scenario's warnings, and those that only the fights could show."""
    lines = warnings(result.scenario)
    if idle := [name for name, mean in result.traits.items() if not mean]:
        planned = ", under the party's plan" if result.scenario.plan.changes else ""
        lines.append(f"Never fired in any of these fights{planned}: {listed(idle, 20)}.")
    both = result.chance(sum(part.tally["both objectives",] for part in result.encounters or [result]))
    if both.value >= NOTABLE:
        lines.append(f"In {percent(both)} of fights the party both won and lost in one round. That counts as a defeat.")
    return lines


def firing(trait: str, mean: float, is_day: bool) -> str:
    name, each = capitalised(trait.replace("_", " ")), "day" if is_day else "fight"
    if not mean:
        return f"{name} never fired."
    if mean < 0.2:
        return f"{name} fired once in {float(f'{1 / mean:.2g}'):,.0f} {each}s."
    return f"{name} fired {mean:.1f} times a {each}."


def unused_rules(scenario: Scenario, others: Iterable[Scenario] = (), shows_points: bool = False) -> Iterator[str]:
    """Name the changed rules that neither this scenario nor any of the `others` uses."""
    unused = [path for path in scenario.unused_rules if not (shows_points and path.startswith("rules.costs."))]
    for other in others if unused else ():
        if not (unused := [path for path in unused if path in other.unused_rules]):
            break
    if unused:
        yield f"Nobody here uses {listed(unused)}: the fight is the same without."


def _hazard(hazard: HazardEntry) -> str:
    who = {"each": "Each of the party", "best": "The best of the party"}.get(fold(hazard.who), hazard.who)
    whom = "everyone" if hazard.harms == "all" else "them"
    times = f", {hazard.tries} times" if hazard.tries > 1 else ""
    lines = [f"{who} checks {hazard.check} against {hazard.against}{times}."]
    if hazard.needs:
        lines.append(f"The party needs {counted(hazard.needs, 'check')} to pass.")
    if hazard.damage != NO_DICE:
        lines.append(f"A failure does {hazard.damage} damage to {whom}.")
    return " ".join(lines)


def circumstances(encounter: Encounter) -> Iterator[str]:
    if encounter.hazard:
        yield _hazard(encounter.hazard)
    yield from encounter.sentences()


def all_circumstances(scenario: Scenario) -> Iterator[str]:
    for encounter in scenario.encounters:
        where = f"{encounter.name}: " if scenario.is_series else ""
        yield from (where + line for line in circumstances(encounter))


def notes(scenario: Scenario, others: Iterable[Scenario] = (), shows_points: bool = False) -> list[str]:
    lines = [*where_it_stands(scenario), *how_they_pick(scenario)]
    return [*lines, *all_circumstances(scenario), *unused_rules(scenario, others, shows_points)]


def notes_on_many(
    scenario: Scenario, plans: Sequence[tuple[str, Plan]], noun: str, others: Iterable[Scenario]
) -> list[str]:
    """For versions of a scenario, each of which has a label and its own plan."""
    if not (differing := differing_plans(plans, noun)):
        return notes(scenario.following(plans[0][1]), others)
    usual = [f"Usual play: {line}" for line in how_they_pick(scenario.as_written)]
    return [*differing, *usual, *all_circumstances(scenario), *unused_rules(scenario, others)]


def day_in_words(scenario: Scenario) -> str:
    return "the rest of the day" if scenario.encounters[0].now else "the whole day"


def label_of(whole: FightFigures, part: FightFigures) -> str:
    """An encounter's danger, unless so few of the days reach it that a label would be luck."""
    is_rare = whole.runs and part.runs and part.runs < min(RARE * whole.runs, FEWEST_FOR_A_LABEL)
    return "too rare to judge" if is_rare else part.danger


def verdict(result: FightFigures) -> str:
    label = capitalised(f"{day_in_words(result.scenario)} is {result.danger}" if result.is_day else result.danger)
    text = f"{label}: {result.danger_reason}."
    if others := [label for label in result.possible_dangers() if label != result.danger]:
        text += f" Within sampling error of {listed(others)}."
    course = [f"takes the route {result.scenario.route}"] if result.is_day and result.scenario.routes else []
    if result.is_day and any(one.circumstances.goes_on for one in result.scenario.encounters):
        course.append(f"goes on after a defeat {how_often(result.went_on)}")
    return f"{text} It {', and '.join(course)}." if course else text


def _endings(result: FightFigures) -> list[str]:
    """A line on how it ends, unless the wins and losses already say so. Where only the foes run, it is left out."""
    shares = {name: share for name, share in result.endings.items() if share.value > 1e-9 and name != "unresolved"}
    if not shares.keys() - {"foes_down", "foes_fled", "party_down"}:
        return []
    return [f"How it ends: {', '.join(f'{NAMES[name]} {percent(share)}' for name, share in shares.items())}."]


def _if_fought(result: FightFigures) -> str:
    """The figures of one encounter without the times that it is avoided, which is how a GM meets it at the table."""
    lost_unfought = result.tally["length", FOES, 0]
    fought = result.tally["runs",] - result.tally["length", PARTY, 0] - lost_unfought
    if result.is_day or result.combat.shape.avoid_check is None or fought < 1e-9:
        return ""
    runs = round(fought) if result.runs else None
    counts = result.count("defeat") - lost_unfought, result.count("any_death")
    lost, death = (proportion(count / (1 if runs else fought), runs) for count in counts)
    rounds = result.rounds.mean.value * result.tally["runs",] / fought
    risks = f"the party loses {percent(lost)}, someone dies {percent(death)}"
    return f"If it is not avoided, {risks}, and it lasts {rounds:.1f} rounds on average."


def summary(result: FightFigures) -> list[str]:
    """Who wins, at what cost, and how fast."""

    def line(*names: str) -> str:
        return capitalised(", ".join(f"{NAMES[name]} {percent_with_error(result.measure(name))}" for name in names))

    npcs = [
        f"{npc.name} goes down {percent(npc.down)}, and dies {percent(npc.dead)}." for npc in result.npcs[:MOST_NPCS]
    ]
    if npcs:
        npcs[-1] += ' An npc is not counted in "someone dies".'
    if result.is_hazard:
        fails = [f"{line('party', 'foes')}."] if result.count("objective_failed") else []
        return [*fails, f"{line('any_down', 'any_death')}.", *npcs]
    stalls = result.measure("unresolved").value > 1e-9
    outcomes = line("party", "foes", "unresolved") if stalls else line("party", "foes")
    lines = [f"{outcomes}.", *_endings(result), f"{line('any_down', 'any_death')}.", *npcs]
    if len(result.heroes) > SMALL_PARTY:
        fallen = sum(row["fallen"] * row["value"] for row in result.fallen_rows())
        lines.append(f"On average {fallen:.1f} of the {len(result.heroes)} go down.")
    rounds = result.rounds
    if stalls and rounds.p90 >= result.scenario.ruleset.rules.max_rounds:
        most = "the unresolved count until they are stopped"
    else:
        most = f"9 in 10 are over by round {rounds.p90}"
    return [*lines, _if_fought(result) or f"It lasts {rounds.mean.value:.1f} rounds on average; {most}."]


class GroupRisk(NamedTuple):
    """The mean risk to one member of a group."""

    name: str
    label: str  # with its count
    side: str
    chances: dict[str, Estimate]


def group_risks(result: FightFigures) -> list[GroupRisk]:
    """Without those who are in none of the fights, or those dead already of a group that lives on."""
    rows, there = [], (risk for risk in result.combatants if risk.present)
    for (group, side), members in groupby(there, lambda risk: (risk.group, risk.side)):
        everyone = list(members)
        member_risks = [risk for risk in everyone if not risk.is_dead_already] or everyone
        label = group_label(group, everyone[0].rolled or len(everyone))
        if len(member_risks) < len(everyone):
            label = f"{group} ×{len(member_risks)} (of {len(everyone)})"
        present = fmean(risk.present for risk in member_risks)
        counts = {state: fmean(risk.counts[state] for risk in member_risks) for state in member_risks[0].counts}
        chances = {state: result.chance_when_present(count, present) for state, count in counts.items()}
        rows.append(GroupRisk(group, label, side, chances))
    return rows


def state_headings(game: Game[Any, Any]) -> list[str]:
    return [state.replace("_", " ").capitalize() for state in game.states]


def risks(result: FightFigures) -> Grid:
    game, groups = result.scenario.game, group_risks(result)
    header = ["Risk to each", *state_headings(game)]
    heroes = {group.name for group in groups if group.side == "party"}
    labels = [one.label + (" (foe)" if one.side == "foes" and one.name in heroes else "") for one in groups]
    rows = [[label, *map(percent, group.chances.values())] for label, group in zip(labels, groups, strict=True)]
    left = {} if result.is_day else result.life_left()
    if any(mean > 1 for mean in left.values()):
        header.append(f"{life_name(game)} left when their side wins")
        for cells, group in zip(rows, groups, strict=True):
            mean = left.get((group.side, group.name))
            cells.append("" if mean is None else f"{mean:.1f}")
    return Grid("", header, first_rows(rows, 40))


def _life_at_start(part: FightFigures) -> str:
    rows = [row for row in part.start_rows() if row["stat"] == part.scenario.game.life]
    left, full = (sum(row[key] for row in rows) for key in ("mean", "full"))
    name = part.scenario.game.life.replace("_", " ").capitalize()
    return f"{left / full:.0%} {name}" if full else ""


def encounters(result: FightFigures) -> Grid:
    measures, rows = ("party", "any_down", "any_death"), []
    for part in result.encounters:
        figures = ["not reached", "", "", "", ""]
        if (encounter := result.scenario.encounters[part.index or 0]).is_skipped:
            figures[0] = "a pause" if encounter.is_a_pause else "skipped"
        elif part.runs != 0:
            chances = [percent(part.measure(name)) for name in measures]
            figures = [label_of(result, part), _life_at_start(part), *chances]
        rows.append([part.title, percent(result.reached(part)), *figures])
    header = ["Encounter", "Reached", "Danger", "Start with"]
    return Grid("", [*header, *map(heading, measures)], rows, (0, 2))


def _starts(result: FightFigures) -> Grid:
    """A table of what the heroes have on reaching each encounter, without the stats that are always full."""
    parts = [part for part in result.encounters if part.runs != 0][:12]
    by_stat: dict[tuple[str, str, int], dict[int, float]] = defaultdict(dict)  # a gain starts another row
    for number, part in enumerate(parts):
        for row in part.start_rows():
            by_stat[row["combatant"], row["stat"], row["full"]][number] = row["mean"]
    rows = [
        [
            f"{name}'s {stat.replace('_', ' ')}",
            str(full),
            *(f"{means[n]:.1f}" if n in means else "" for n in range(len(parts))),
        ]
        for (name, stat, full), means in by_stat.items()
        if min(means.values()) < full
    ]
    return Grid("", ["On reaching each, on average", "Full", *(part.title for part in parts)], first_rows(rows, 40))


def _traits(result: FightFigures) -> Lines:
    return Lines("Traits", [firing(name, mean, result.is_day) for name, mean in result.traits.items()])


def _written_notes(scenario: Scenario) -> Iterator[str]:
    """What the user wrote under `notes`."""
    for encounter in scenario.encounters:
        if text := encounter.circumstances.notes:
            yield f"{encounter.name}: {text}" if scenario.is_series else text


def not_modelled(scenario: Scenario) -> str:
    return f"Not modelled: {scenario.game.not_modelled}."


def document(result: FightFigures) -> Document:
    if result.runs == 0:
        return Document(result.title, ["No day reached this encounter."], [], result.footer)
    lead = [verdict(result), *all_warnings(result), *summary(result), *story(result)]
    lead += how_they_pick(result.scenario, result.index, unreached=result.unreached)
    extra = [f"{capitalised(NAMES['wipe'])}: {percent_with_error(result.wipe)}."]
    if (coin := result.coin) and result.first_strike.sign:
        extra.append(
            f"The party wins {percent(coin['party'])} when it goes first on ties, "
            f"and {percent(coin['foes'])} when the foes do."
        )
    extra += [*all_circumstances(result.scenario), *unused_rules(result.scenario)]
    extra += [*_written_notes(result.scenario), not_modelled(result.scenario)]
    blocks: list[Passage] = [
        understood(result.scenario),
        encounters(result),
        _starts(result),
        risks(result),
        _traits(result),
    ]
    if result.readings:
        lead.append(result.readings.verdict)
        blocks.append(result.readings.grid())
    return Document(result.title, lead, [*blocks, Lines("", extra)], result.footer)
