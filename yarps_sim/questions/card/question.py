"""`card`: one printable page for each encounter, to run it from at the table."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Unpack

from jinja2 import Environment, PackageLoader, StrictUndefined

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold
from yarps_sim.base.safe_files import check_free, write_files
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.games.api.checker import Attempt, Odds
from yarps_sim.games.api.occasion import HazardEntry
from yarps_sim.games.api.sheet import in_gms_words
from yarps_sim.games.forms.controls import in_prose
from yarps_sim.games.traits.library import in_words
from yarps_sim.questions.check.question import Check, Workbench
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.question import fight
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.story import story
from yarps_sim.questions.fight.worst_case import WorstCase
from yarps_sim.questions.rules.question import changed_rules_in_words
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.path_words import group_label
from yarps_sim.questions.shared.target_words import how_they_pick
from yarps_sim.results.document import Document
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import capitalised, counted, listed, percent

MOST_BOXES = 60  # in one track; past it a box stands for several points
MOST_TRACKED = 20  # members of one group
MOST_IN_A_KILL_ORDER = 12
LINE, PAGE = 55, 92  # letters in a line of one column, and such lines on a page below its headings
SMALLEST = 0.65  # of the usual print; a page that needs less runs on to another


@dataclass(frozen=True)
class Track:
    """A row of boxes to cross off."""

    label: str
    boxes: int
    crossed: int  # lost before the fight


def _track(name: str, start: int, full: int) -> Track:
    round_numbers = (step * 10**power for power in range(9) for step in (1, 2, 5))
    worth = next(number for number in round_numbers if full <= MOST_BOXES * number)
    label = f"{name} {full}" if start == full else f"{name} {start} of {full}"
    if worth > 1:
        label += f", {worth} a box"
    boxes, left = (math.ceil(points / worth) for points in (full, start))
    return Track(label, boxes, boxes - left)


def _turn_order(encounter: Encounter) -> list[list[str]]:
    """The groups by speed, fastest first. Tied groups share a place."""
    if not encounter.is_fight:
        return []
    groups = [group for side in encounter.sides for group in side if group.sheet.count]
    groups.sort(key=lambda group: group.sheet.speed, reverse=True)
    places = groupby(groups, lambda group: group.sheet.speed)
    return [[group_label(group.name, group.sheet.entry.count) for group in tied] for _, tied in places]


def _trait(trait: Trait) -> str:
    name = capitalised(in_words(trait).replace("_", " "))
    return f"{name}: {in_prose(trait.about)}" if trait.about else name


def _as_a_line(text: str) -> str:
    """Capitalise a line, unless it starts with dice."""
    return text if re.match(r"d\d", text) else capitalised(text)


def _house_rules(scenario: Scenario, encounter: Encounter) -> list[Trait]:
    """The house rules that apply to everyone in this encounter, which the card states once."""
    present = [group.sheet.conduct for side in encounter.sides for group in side if group.sheet.count]
    return [trait for trait in encounter.rules.library.everyone if all(trait in conduct.traits for conduct in present)]


def _block(group: GroupEntry, risk: str, unboxed: Sequence[str], house_rules: list[Trait]) -> Table:
    """One group's part of the card. A stat that attacks never wear down gets a number, and no boxes."""
    sheet = group.sheet
    boxes = {name: amounts for name, amounts in sheet.card.boxes.items() if not find(name, unboxed)}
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
        "tracks": [_track(name, start, full) for name, (start, full) in boxes.items()],
        "tracked": min(sheet.count, MOST_TRACKED),
        "untracked": max(0, sheet.count - MOST_TRACKED),
    }


def _check(scenario: Scenario, encounter: Encounter, hazard: HazardEntry, group: GroupEntry) -> str:
    """What one hero rolls at a hazard and against what, with the chance that `check` gives."""
    rules, sheets = encounter.rules, [other.sheet for _, other in scenario.groups()]
    ability = group.sheet.ability(hazard.check, sheets, rules.rules, rules.hooks)
    attempt = Attempt(ability, hazard.against, None, 0, False, False, ((group.sheet, hazard.check), None))
    with Work(workers=1) as work:
        odds = rules.game.checker.check(Workbench(work, rules), attempt)
    assert isinstance(odds, Odds)
    return f"{hazard.check} {Check(odds.question, rules, odds.counts, odds.succeeding, odds.runs, work.seed).verdict}."


def _blocks(part: FightResult, encounter: Encounter, side: int, house_rules: list[Trait]) -> Iterator[Table]:
    for group in encounter.sides[side]:
        if not group.sheet.count:
            continue
        risk = ""
        if side == PARTY and part.runs != 0:
            down, dead = (percent(part.measure(f"{group.name}.{state}")) for state in ("down", "dead"))
            risk = f"down {down}, dead {dead}"
        block = _block(group, risk, part.scenario.game.uncharted, house_rules)
        if encounter.hazard:
            with suppress(InputError):  # a game may have hazards, and no `check`
                block["lines"] = [_check(part.scenario, encounter, encounter.hazard, group)]
        yield block


def _scale(texts: list[str], blocks: list[Table]) -> float:
    """How far to shrink a crowded page, from a rough count of the lines that it takes in one column of two."""
    lines = sum(2 * (1 + len(text) // (2 * LINE)) for text in texts)
    for block in blocks:
        lines += 2 + sum(1 + len(text) // LINE for text in (*block["lines"], *block["traits"], *block["notes"]))
        width = sum(len(track.label) + 2 * track.boxes for track in block["tracks"])
        lines += math.ceil(1.4 * block["tracked"] * width / LINE)
    return round(max(SMALLEST, min(1, math.sqrt(PAGE / lines))), 2)


def _warnings(scenario: Scenario, encounter: Encounter) -> list[str]:
    """The scenario's warnings, except those about other encounters."""
    others = tuple(f"{other.name}: " for other in scenario.encounters if other is not encounter)
    return [line for line in fight_view.warnings(scenario, encounter) if not line.startswith(others)]


def _rest(encounter: Encounter) -> Iterator[str]:
    given = encounter.rest if isinstance(encounter.rest, dict) else {}
    if regained := [f"{amount} {key.replace('_', ' ')}" for key, amount in given.items() if fold(key) != "traits"]:
        yield f"A rest beforehand gives back {listed(regained)}."
    if renewed := [name.replace("_", " ") for name in encounter.renewed]:
        yield f"{'It' if regained else 'A rest beforehand'} renews {listed(renewed)}."


def _page(whole: FightResult, part: FightResult) -> Table:
    index = part.index or 0
    encounter = part.scenario.encounters[index]
    lines = ["No day reached this encounter."]
    if part.runs != 0:
        lines = [fight_view.verdict(part), *fight_view.summary(part), *story(part)]
    if whole.is_day:
        lines.append(f"Reached on {percent(whole.reached(part))} of days. {fight_view.verdict(whole)}")
    if isinstance(whole.focus, WorstCase):
        # On one encounter's page, the victim's risk over the whole day would be read as their risk there.
        heading = "Worst case for the whole day" if whole.is_day else "Worst case"
        lines.append(f"{heading}: {whole.focus.told(whole, with_victims_risk=not whole.is_day)}")
    warnings = _warnings(whole.scenario, encounter)
    notes = list(filter(None, [encounter.circumstances.notes, *_rest(encounter), *fight_view.circumstances(encounter)]))
    notes += how_they_pick(whole.scenario, index, MOST_IN_A_KILL_ORDER)
    house_rules = _house_rules(whole.scenario, encounter)
    notes += [f"For everyone. {_trait(trait)}" for trait in house_rules]
    foes, party = (list(_blocks(part, encounter, side, house_rules)) for side in (FOES, PARTY))
    return {
        "title": part.title,
        "place": f"{whole.title}: {index + 1} of {len(whole.encounters)}" if whole.is_day else "",
        "verdict": lines[0],
        "lines": lines[1:],
        "warnings": warnings,
        "notes": notes,
        "order": _turn_order(encounter),
        "sides": {"Foes": foes, "Party": party},
        "scale": _scale([" ".join(lines), *warnings, *notes], [*foes, *party]),
    }


def _footer(result: FightResult) -> str:
    changed = changed_rules_in_words(result.scenario.ruleset)
    return footer(result.runs, result.seed) + (f" · changed rules: {changed}" if changed else "")


def card_html(result: FightResult) -> str:
    """Render the card as a self-contained HTML page, with no script."""
    loader = PackageLoader("yarps_sim.questions.card", "templates")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages = [_page(result, part) for part in result.encounters or [result]]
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
    html, parts = card_html(result), result.encounters or [result]
    lead = [fight_view.verdict(result)]
    if output is not None:
        write_files({Path(output): html.encode()}, force)
        lead.insert(0, f"Wrote {output}, with {counted(len(parts), 'page')}. Open it in a browser to print it.")
    rows = [{"page": number, "title": part.title} for number, part in enumerate(parts, 1)]
    data = {"file": output and str(output), "pages": rows, "html": html}
    return Listing(Document(result.title, lead, [], result.footer), data, rows)
