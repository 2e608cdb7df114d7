"""`card`: one printable page for each encounter, to run it from at the table."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Unpack

from jinja2 import Environment, PackageLoader, StrictUndefined

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.base.safe_files import check_free, write_files
from yarps_sim.base.version import VERSION
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.games.api.checker import Attempt, Odds
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.games.api.rules import LABELS
from yarps_sim.games.api.sheet import in_gms_words
from yarps_sim.games.forms.controls import in_prose
from yarps_sim.games.traits.library import in_words
from yarps_sim.questions.card.leads import where_it_leads
from yarps_sim.questions.check.question import Check, Workbench
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.question import FightWithWhatIfs, fight
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.story import where_it_stands
from yarps_sim.questions.fight.what_if import OTHER_ROUTE
from yarps_sim.questions.fight.worst_case import WorstCase, ganging_up
from yarps_sim.questions.rules.question import changed_rules_in_words
from yarps_sim.questions.shared.command_line import PRINTING, Command, output_file
from yarps_sim.questions.shared.goals import label_in_words
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.path_words import group_label, value_in_words
from yarps_sim.questions.shared.target_words import doorway_holders, how_they_pick
from yarps_sim.results.document import Document
from yarps_sim.results.figures import GRAVITY, HAPPENS
from yarps_sim.results.listing import Listing
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.scenarios.targets import places_by_name
from yarps_sim.scenarios.ties import precedence
from yarps_sim.stats.phrases import capitalised, counted, listed, rounded

MOST_BOXES = 60  # in one track; past it a box stands for several points
MOST_TRACKED = 20  # members of one group
MOST_IN_A_KILL_ORDER = 12
LINE, PAGE = 55, 92  # letters in a line of one column, and such lines on a page below its headings
SMALLEST = 0.65  # of the usual print; a page that needs less runs on to another
PURPOSES = {"hazard": "", "avoid_check": "To avoid it: ", "surprise_check": "For surprise: "}
TIES = {
    "sides": "Toss one coin as the fight starts. The side that wins it goes first in every tie.",
    "party": "The party goes first in every tie.",
    "foes": "The foes go first in every tie.",
    "rolled": "Those who are tied roll off, each for themselves.",
    "spread": "In a tie the two sides take turns, spread evenly. A coin says which starts.",
}
_whole = partial(rounded, places=0)


@dataclass(frozen=True)
class Track:
    """A row of boxes to cross off."""

    label: str
    boxes: int
    crossed: int  # lost before the fight


def _track(name: str, start: int, full: int) -> Track:
    round_numbers = (step * 10**power for power in range(9) for step in (1, 2, 5))
    worth = next(number for number in round_numbers if full <= MOST_BOXES * number)
    label = f"{name} {full}" if start == full else f"{name} {start} of {full} left"
    if worth > 1:
        label += f", {worth} a box"
    boxes, left = (math.ceil(points / worth) for points in (full, start))
    return Track(label, boxes, boxes - left)


def _turn_order(encounter: Encounter) -> list[list[list[str]]]:
    """For each speed, fastest first, the groups of each side that has it. Allies are in order of precedence."""
    if not encounter.is_fight:
        return []
    tied: dict[tuple[int, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side in (PARTY, FOES):
        places = precedence(encounter, side)
        for group in sorted(encounter.present[side], key=lambda group: places[group.name]):
            tied[group.sheet.speed][side].append(group_label(group.name, group.sheet.entry.count))
    return [[allies for allies in tied[speed] if allies] for speed in sorted(tied, reverse=True)]


def _ties(encounter: Encounter, order: list[list[list[str]]]) -> str:
    """How the ties in that order are broken, if it has any."""
    rules, ties = encounter.rules.rules, encounter.rules.rules.initiative_ties
    if ties in ("sides", *SIDES) and encounter.now and encounter.now.favoured is not None:
        ties = SIDES[encounter.now.favoured]
    has_tied_allies = any(len(allies) > 1 for sides in order for allies in sides)
    if not has_tied_allies or ties == "rolled":
        return TIES[ties] if has_tied_allies or any(len(sides) > 1 for sides in order) else ""
    mirrored = " on the side that goes first, and in reverse on the other" if rules.tie_break == "strength" else ""
    return f"{TIES[ties]} Tied allies act in the order shown{mirrored}."


def _trait(trait: Trait) -> str:
    name = capitalised(in_words(replace(trait, settings=trait.untold_settings)).replace("_", " "))
    return f"{name}: {in_prose(trait.about)}" if trait.about else name


def _as_a_line(text: str) -> str:
    """Capitalise a line, unless it starts with dice."""
    return text if re.match(r"d\d", text) else capitalised(text)


def _house_rules(encounter: Encounter) -> list[Trait]:
    """The house rules that apply to everyone in this encounter, which the card states once."""
    present = [group.sheet.conduct for side in encounter.sides for group in side if group.sheet.count]
    return [trait for trait in encounter.rules.library.everyone if all(trait in conduct.traits for conduct in present)]


def _as_they_stand(part: FightResult, side: int, group: GroupEntry, name: str) -> dict[str, tuple[int, int]]:
    """One member's boxes. In a fight in progress, what he has lost since its start is crossed off too."""
    game, boxes = part.scenario.game, dict(group.sheet.card.boxes)
    if part.scenario.encounters[part.index or 0].now:
        place = places_by_name(part.combat.shape.groups[side])[name][0]
        for gauge in game.tracker.gauges(group.sheet, {}, game.mechanics):
            left, full = (part.combat.starts(side, stat)[place] for stat in (gauge.stat, f"full_{gauge.stat}"))
            if full and (label := find(gauge.key, boxes)):
                boxes[label] = max(left, 0), max(left, full)
    return boxes


def _block(part: FightResult, side: int, group: GroupEntry, risk: str, house_rules: list[Trait]) -> Table:
    """One group's part of the card. A stat that attacks never wear down gets a number, and no boxes."""
    sheet = group.sheet
    boxes = [name for name in sheet.card.boxes if not find(name, part.scenario.game.uncharted)]
    members = [_as_they_stand(part, side, group, name) for name in group.member_names[:MOST_TRACKED]]
    numbers = [f"{name} {start}" for name, (start, _) in sheet.card.boxes.items() if name not in boxes]
    facts = [sheet.card.defence, *numbers, *sheet.placing]
    if sheet.target:
        facts.append(f"targets {sheet.target}")
    lines = [*sheet.card.attacks, "; ".join(filter(None, facts))]
    return {
        "name": group_label(group.name, sheet.entry.count),
        "risk": risk,
        "lines": [_as_a_line(in_gms_words(line, sheet)) for line in lines if line],
        "traits": list(dict.fromkeys(_trait(trait) for trait in sheet.conduct.every_trait if trait not in house_rules)),
        "notes": list(filter(None, [sheet.entry.notes, *sheet.notes])),
        "tracks": [[_track(name, *his[name]) for name in boxes] for his in members],
        "tracked": min(sheet.count, MOST_TRACKED),
        "untracked": max(0, sheet.count - MOST_TRACKED),
    }


def _check(scenario: Scenario, encounter: Encounter, test: CheckEntry, group: GroupEntry) -> str:
    """What one hero rolls and against what, with the chance that `check` gives."""
    rules, sheets = encounter.rules, [other.sheet for _, other in scenario.groups()]
    ability = group.sheet.ability(test.check, sheets, rules.rules, rules.hooks)
    attempt = Attempt(ability, test.against, None, 0, False, False, ((group.sheet, test.check), None))
    with Work(workers=1) as work:
        odds = rules.game.checker.check(Workbench(work, rules), attempt)
    assert isinstance(odds, Odds)
    return f"{test.check} {Check(odds.question, rules, odds.counts, odds.succeeding, odds.runs, work.seed).verdict}."


def _checks(scenario: Scenario, encounter: Encounter, group: GroupEntry) -> Iterator[str]:
    """A line for each of the encounter's checks that this hero may be the one to make."""
    for key, test in encounter.tests().items():
        if isinstance(test, CheckEntry) and find(test.who, ["each", "best", group.name, *group.member_names]):
            with suppress(InputError):  # a game may have hazards, and no `check`
                yield PURPOSES[key] + _check(scenario, encounter, test, group)


def _blocks(part: FightResult, encounter: Encounter, side: int, house_rules: list[Trait]) -> Iterator[Table]:
    for group in (one for one in encounter.present[side] if encounter.is_fight or not one.sheet.conjured):
        risk = ""
        if side == PARTY and part.runs != 0:
            down, dead = (_whole(part.measure(f"{group.name}.{state}")) for state in ("down", "dead"))
            risk = f"down {down}, dead {dead}"
        block = _block(part, side, group, risk, house_rules)
        if side == PARTY and (checks := list(_checks(part.scenario, encounter, group))):
            block["lines"] = checks if encounter.hazard else [*block["lines"], *checks]
        yield block


def _scale(texts: list[str], blocks: list[Table]) -> float:
    """How far to shrink a crowded page, from a rough count of the lines that it takes in one column of two."""
    lines = sum(2 * (1 + len(text) // (2 * LINE)) for text in texts)
    for block in blocks:
        lines += 2 + sum(1 + len(text) // LINE for text in (*block["lines"], *block["traits"], *block["notes"]))
        width = sum(len(track.label) + 2 * track.boxes for track in block["tracks"][0])
        lines += math.ceil(1.4 * block["tracked"] * width / LINE)
    return round(max(SMALLEST, min(1, math.sqrt(PAGE / lines))), 2)


def _warnings(scenario: Scenario, encounter: Encounter) -> list[str]:
    """The scenario's warnings, except those about other encounters."""
    others = tuple(f"{other.name}: " for other in scenario.encounters if other is not encounter)
    return [line for line in fight_view.warnings(scenario, encounter) if not line.startswith(others)]


def _rest(encounter: Encounter) -> Iterator[str]:
    given = encounter.rest if isinstance(encounter.rest, dict) else {}
    amounts = {key: "the" if amount is True else amount for key, amount in given.items() if amount is not False}
    if regained := [f"{amount} {key.replace('_', ' ')}" for key, amount in amounts.items() if fold(key) != "traits"]:
        yield f"A rest beforehand gives back {listed(regained)}."
    if renewed := [name.replace("_", " ") for name in encounter.renewed]:
        yield f"{'It' if regained else 'A rest beforehand'} renews {listed(renewed)}."


def _by_name(value: object) -> object:
    """What has a name goes by it, since the hero's block gives the rest."""
    if not isinstance(value, list):
        return value
    return [get(item, "name", item) if isinstance(item, dict) else item for item in value]


def _gains(encounter: Encounter) -> Iterator[str]:
    for hero, path, keys in encounter.hero_changes:
        if path[:-1] == (*encounter.path, "gains") and keys:
            gained = value_in_words({key: _by_name(value) for key, value in keys.items()})
            yield f"From here on, {hero} has {gained.replace('_', ' ')}."


def _statistics(whole: FightResult, part: FightResult) -> str:
    """All of a page's figures, in one line."""
    measures = ("any_down", "any_death") if part.is_hazard and not part.defeat.value else GRAVITY
    told = [f"{HAPPENS[name]} {_whole(part.measure(name))}" for name in measures]
    fought = [(rounds, count) for (_, rounds), count in part.tally.under("length").items() if rounds and count]
    if fought and not part.is_hazard:  # one that is avoided takes no rounds
        told.append(f"about {counted(round(fmean(*zip(*fought, strict=True))), 'round')}")
    if whole.is_day and whole.reached(part).value < 1:
        told.append(f"reached {_whole(whole.reached(part))}")
    return capitalised(" · ".join(told))


def _worst_case(whole: FightResult) -> Iterator[str]:
    if isinstance(worst := whole.focus, WorstCase) and LABELS.index(worst.danger) > LABELS.index(whole.danger):
        tactic = ganging_up(worst.target).removeprefix("The ")
        what = fight_view.day_in_words(whole.scenario) if whole.is_day else "it"
        yield f"If the {tactic}, {what} is {label_in_words(worst.danger)}."


def _notes(whole: FightResult, index: int) -> Iterator[str]:
    encounter = whole.scenario.encounters[index]
    yield from filter(None, [encounter.circumstances.notes, *_gains(encounter), *_rest(encounter)])
    yield from () if index else where_it_stands(whole.scenario)
    yield from fight_view.circumstances(encounter)
    yield from where_it_leads(whole.scenario, encounter)
    if encounter.is_fight and encounter.objectives():
        yield "Whether the party has won or lost is checked as each round ends."
    yield from doorway_holders(encounter)
    yield from how_they_pick(whole.scenario, index, MOST_IN_A_KILL_ORDER)
    if encounter.is_fight:
        yield from _worst_case(whole)


def _page(whole: FightResult, part: FightResult) -> Table:
    index = part.index or 0
    encounter, is_reached = part.scenario.encounters[index], part.runs != 0
    statistics = _statistics(whole, part) if is_reached else "No day reached this encounter."
    warnings, notes, order = _warnings(whole.scenario, encounter), list(_notes(whole, index)), _turn_order(encounter)
    house_rules, paths = _house_rules(encounter), [one.path for one in whole.scenario.every_encounter]
    notes += [f"For everyone. {_trait(trait)}" for trait in house_rules]
    foes, party = (list(_blocks(part, encounter, side, house_rules)) for side in (FOES, PARTY))
    return {
        "title": part.title,
        "place": f"{whole.title} ({whole.danger}): {paths.index(encounter.path) + 1} of {len(paths)}"
        if whole.is_day
        else "",
        "danger": capitalised(fight_view.label_of(whole, part)) if is_reached else "",
        "statistics": statistics,
        "warnings": warnings,
        "notes": notes,
        "order": order,
        "ties": _ties(encounter, order),
        "sides": {"Foes": foes, "Party": party},
        "scale": _scale([statistics, *warnings, *notes], [*foes, *party]),
    }


def _footer(result: FightResult) -> str:
    changed = changed_rules_in_words(result.scenario.ruleset)
    method = "exact" if result.runs is None else f"simulated, {result.runs:,} runs, seed {result.seed}"
    return " · ".join(filter(None, (f"yarps-sim {VERSION}", method, changed and f"changed rules: {changed}")))


def _parts(result: FightResult) -> list[tuple[FightResult, FightResult]]:
    """Each encounter with its day. One that lies on another route is told as it goes if the party takes that."""
    rows = result.what_if if isinstance(result, FightWithWhatIfs) else []
    days = [*(row.result for row in rows if row.name == OTHER_ROUTE), result]
    parts = {
        day.scenario.encounters[part.index or 0].path: (day, part) for day in days for part in day.encounters or [day]
    }
    return [parts[encounter.path] for encounter in result.scenario.every_encounter if encounter.path in parts]


def card_html(result: FightResult) -> str:
    """Render the card as a self-contained HTML page, with no script."""
    loader = PackageLoader("yarps_sim.questions.card", "templates")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages = [_page(day, part) for day, part in _parts(result)]
    return templates.get_template("card.html").render(title=result.title, pages=pages, footer=_footer(result))


@options_help()
def card(
    scenario: Source, output: str | os.PathLike[str] | None = None, *, force: bool = False, **options: Unpack[Options]
) -> Listing:
    """Make a printable page for each encounter, to run it from at the table.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        output: An .html file to write the card to.
        force: Replace `output` if it exists.

    Returns:
        A listing with the card's `html` and its `pages`.

    Example:
        >>> import yarps_sim as ys
        >>> len(ys.card("duel", "duel.html").pages)
        1
    """
    if output is not None:
        if Path(output).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{output}: a card's file must end in .html.")
        check_free(Path(output), force)
    result = fight(scenario, **options)
    html, parts = card_html(result), [part for _, part in _parts(result)]
    lead = [fight_view.verdict(result)]
    if output is not None:
        write_files({Path(output): html.encode()}, force)
        lead.insert(0, f"Wrote {output}, with {counted(len(parts), 'page')}. Open it in a browser to print it.")
    rows = [{"page": number, "title": part.title} for number, part in enumerate(parts, 1)]
    data = {"file": output and str(output), "pages": rows, "html": html}
    return Listing(Document(result.title, lead, [], result.footer), data, rows)


COMMAND = Command({"output": replace(output_file("Where to write it.", "FILE.html"), required=True)}, PRINTING)
