"""The part of a fight's answer that fits a small terminal: the verdict, what it turns on, and who is at risk."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.figures import FightFigures, by_risk
from yarps_sim.questions.fight.story import story
from yarps_sim.questions.fight.what_if import WhatIf, what_if_grid
from yarps_sim.questions.shared.target_words import MOST_NAMED, how_they_pick
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.terminal import SCREEN_HEIGHT, SCREEN_WIDTH, to_text
from yarps_sim.stats.phrases import counted, listed, percent

MOST_ROWS = 10  # of heroes, or of encounters
FEWEST_HEROES, FEWEST_ENCOUNTERS = 4, 8
MORE = "Add --full for each combatant as understood, and the rest of the answer."
MORE_IN_SHORT = "Add --full for the rest."


def _by_risk(result: FightFigures) -> list[fight_view.GroupRisk]:
    """One who is dead already runs no risk."""
    party = [group for group in fight_view.group_risks(result) if group.side == "party"]
    if now := result.scenario.encounters[0].now:
        party = [group for group in party if not now.is_dead(PARTY, group.name)] or party
    return by_risk(party)


def _risk_grid(result: FightFigures, most: int) -> Grid:
    rows = [[group.label, *map(percent, group.chances.values())] for group in _by_risk(result)]
    title = "Risk to each" if len(rows) <= most else f"The {most} most at risk"
    return Grid("", [title, *fight_view.state_headings(result.scenario.game)], rows[:most])


def _risk_line(result: FightFigures) -> str:
    """An npc is marked, since the line that says why "someone dies" is lower may have been cut."""
    npcs, told = {npc.group for npc in result.npcs}, []
    not_conjured = npcs | {hero.group for hero in result.heroes}
    groups = _by_risk(result)
    for name, label, _, chances in by_risk([one for one in groups if one.name in not_conjured] or groups)[:2]:
        mark = "npc, " if name in npcs else ""
        told.append(f"{label} ({mark}down {percent(chances['down'])}, dead {percent(chances['dead'])})")
    return f"Most at risk: {listed(told)}."


def _what_if_line(row: WhatIf, verdict: FightFigures) -> str:
    words = f"t{row.words[1:]}" if row.words.startswith("The ") else row.words.removeprefix("If ")
    but = f", but {gain}" if (gain := row.gain_despite_defeats(verdict)) else ""
    return f"If {words}: {row.result.danger}, {percent(row.result.defeat)} lost{but}."


def _worst_encounters(result: FightFigures, most: int) -> Grid:
    grid, parts = fight_view.encounters(result), result.encounters
    worst = result.worst_encounters(most) if parts else []
    first = "Encounter" if len(parts) <= most else f"The worst {most} of {len(parts)}"
    if result.scenario.branches:
        return Grid("", [first, *grid.header[1:]], [grid.rows[index] for index in worst], (0, 2))
    rows = [[grid.rows[index][0], *grid.rows[index][2:]] for index in worst]
    return Grid("", [first, *grid.header[2:]], rows, (0, 1))


def _encounters_line(result: FightFigures, most: int) -> list[str]:
    """The table of encounters, with only their labels, and how often those that may be passed over are reached."""
    grid, each = _worst_encounters(result, most), []
    for index, row in zip(result.worst_encounters(most), grid.rows, strict=False):
        part, danger = result.encounters[index], row[grid.header.index("Danger")]
        is_told = part.combat.shape.only_if and part.runs
        reached = f" (reached {percent(result.reached(part))})" if is_told else ""
        each.append(f"{textwrap.shorten(part.title, 30, placeholder='...')} is {danger}{reached}")
    lead = "" if grid.header[0] == "Encounter" else f"{grid.header[0]}: "
    return [f"{lead}{'; '.join(each)}."] if each else []


def _shortened(warnings: list[str], most: int) -> list[str]:
    kept = [textwrap.shorten(text, 3 * SCREEN_WIDTH - 20, placeholder=" ... (see --full)") for text in warnings[:most]]
    if len(warnings) > most:
        kept.append(f"--full has {counted(len(warnings) - most, 'more warning')}.")
    return kept


@dataclass(frozen=True)
class _Room:
    """How much of each part a draft of the screen has."""

    warnings: int | None = None  # None for all of them, in full
    notes: bool = True
    heroes: int = MOST_ROWS  # 0 for one sentence
    encounters: int = MOST_ROWS
    summary: int | None = None  # lines
    story: int | None = None  # lines
    kill_order: int = MOST_NAMED  # names
    whole_picks: bool = True
    long_footer: bool = True
    what_if_table: bool = True
    encounter_table: bool = True


def _cuts(heroes: int, warnings: int) -> Iterator[Table]:
    """What to give up, the least needed first."""
    yield {}
    yield {"notes": False}
    yield from ({"heroes": most} for most in range(min(MOST_ROWS, heroes - 1), FEWEST_HEROES - 1, -1))
    yield {"long_footer": False}
    yield {"heroes": 0}
    yield {"kill_order": 1}
    yield {"summary": 2, "encounters": FEWEST_ENCOUNTERS}
    yield {"what_if_table": False}
    yield {"summary": 1, "story": 3}
    yield from ({"warnings": most} for most in range(min(6, warnings), 0, -1))
    yield {"encounter_table": False}
    yield {"whole_picks": False}
    yield {"story": 1}


def _drafts(result: FightFigures, what_ifs: Sequence[WhatIf]) -> Iterator[Document]:
    """Drafts of the screen, each shorter than the last."""
    scenario = result.scenario
    warnings = [*fight_view.all_warnings(result), *fight_view.unused_rules(scenario)]
    notes = [*fight_view.all_circumstances(scenario), fight_view.not_modelled(scenario)]
    verdict, summary, at_risk = fight_view.verdict(result), fight_view.summary(result), _risk_line(result)
    turns_on = story(result)
    days = {most: _worst_encounters(result, most) for most in (MOST_ROWS, FEWEST_ENCOUNTERS)}
    room = _Room()
    for cut in _cuts(len(_by_risk(result)), len(warnings)):
        room = replace(room, **cut)
        picks = how_they_pick(scenario, result.index, room.kill_order, result.unreached)
        lead = [verdict, *(_shortened(warnings, room.warnings) if room.warnings else warnings)]
        lead += [
            *summary[: room.summary],
            *turns_on[: room.story],
            *(picks if room.whole_picks else _shortened(picks, 1)),
        ]
        blocks: list[Passage] = []
        if room.encounter_table:
            blocks.append(days[room.encounters])
        else:
            lead += _encounters_line(result, room.encounters)
        if room.what_if_table:
            blocks.append(what_if_grid(what_ifs, result))
        else:
            lead += (_what_if_line(row, result) for row in what_ifs)
        if room.heroes:
            blocks.append(_risk_grid(result, room.heroes))
        else:
            lead.append(at_risk)
        if room.notes:
            blocks.append(Lines("", notes))
        more = f"{MORE}\n" if room.long_footer else f"{MORE_IN_SHORT} "
        yield Document(result.title, lead, blocks, more + result.footer)


def _fits(screen: Document) -> bool:
    """Count the lines roughly first, since laying out tables is slow."""
    rows = sum(3 + len(block.rows) if isinstance(block, Grid) else 1 + len(block.lines) for block in screen.shown)
    texts = [*screen.verdict, *screen.footer.splitlines()]
    if 1 + bool(rows) + rows + sum(1 + (len(text) > SCREEN_WIDTH) for text in texts) > SCREEN_HEIGHT:
        return False
    return len(to_text(screen, SCREEN_WIDTH).splitlines()) <= SCREEN_HEIGHT


def first_screen(result: FightFigures, what_ifs: Sequence[WhatIf]) -> Document:
    for screen in _drafts(result, what_ifs):
        if _fits(screen):
            break
    return screen
