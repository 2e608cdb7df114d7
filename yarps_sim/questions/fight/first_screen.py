"""The part of a fight's answer that fits a small terminal: the verdict, why, who is at risk, and the worst case."""

import textwrap
from collections.abc import Iterator

from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.figures import FightFigures, by_risk
from yarps_sim.questions.shared.target_words import how_they_pick
from yarps_sim.results.document import Block, Document, Grid, Lines
from yarps_sim.results.terminal import SCREEN_HEIGHT, SCREEN_WIDTH, to_text
from yarps_sim.stats.phrases import counted, listed, percent

MOST_HEROES = 10
MORE = "Add --full for each combatant as understood, and the rest of the answer."


def _by_risk(result: FightFigures) -> list[list[str]]:
    party = [group for group in fight_view.group_risks(result) if group.side == "party"]
    return [[group.label, *map(percent, group.chances.values())] for group in by_risk(party)]


def _risk_grid(result: FightFigures, most: int) -> Grid:
    rows = _by_risk(result)
    title = "Risk to each" if len(rows) <= most else f"The {most} most at risk"
    return Grid("", [title, *fight_view.state_headings(result.scenario.game)], rows[:most])


def _risk_line(result: FightFigures) -> Lines:
    told = [f"{name} (down {down}, dead {dead})" for name, down, dead, *_ in _by_risk(result)[:2]]
    return Lines("", [f"Most at risk: {listed(told)}."])


def _worst_encounters(result: FightFigures, most: int) -> Grid:
    grid, parts = fight_view.encounters(result), result.encounters
    worst = result.worst_encounters(most) if parts else []
    first = "Encounter" if len(parts) <= most else f"The worst {most} of {len(parts)}"
    rows = [[grid.rows[index][0], *grid.rows[index][2:]] for index in worst]
    return Grid("", [first, *grid.header[2:]], rows, (0, 1))


def _shortened(warnings: list[str], most: int) -> list[str]:
    kept = [textwrap.shorten(text, 3 * SCREEN_WIDTH - 20, placeholder=" ... (see --full)") for text in warnings[:most]]
    if len(warnings) > most:
        kept.append(f"--full has {counted(len(warnings) - most, 'more warning')}.")
    return kept


def _drafts(result: FightFigures) -> Iterator[Document]:
    """Drafts of the screen, each shorter than the last. Notes are cut first, then the safest heroes, then warnings."""
    scenario = result.scenario
    warnings = [*fight_view.all_warnings(result), *fight_view.unused_rules(scenario)]
    summary = fight_view.summary(result)
    picks = how_they_pick(scenario, result.index)

    def draft(lines: list[str], *blocks: Block) -> Document:
        lead = [fight_view.verdict(result), *lines, *picks, *filter(None, [result.worst_case])]
        return Document(result.title, lead, blocks, f"{MORE}\n{result.footer}")

    day = _worst_encounters(result, MOST_HEROES)
    notes = [*fight_view.all_circumstances(scenario), fight_view.not_modelled(scenario)]
    yield draft([*warnings, *summary], day, _risk_grid(result, MOST_HEROES), Lines("", notes))
    for most in range(min(MOST_HEROES, max(4, len(_by_risk(result)))), 3, -1):
        yield draft([*warnings, *summary], day, _risk_grid(result, most))
    yield draft([*warnings, *summary], day, _risk_line(result))
    picks = how_they_pick(scenario, result.index, most=1)
    yield draft([*warnings, *summary], day, _risk_line(result))
    for most in range(min(6, max(1, len(warnings))), 0, -1):
        yield draft([*_shortened(warnings, most), *summary[:2]], _worst_encounters(result, 4), _risk_line(result))
    picks = _shortened(picks, 1)
    yield draft([*_shortened(warnings, 1), summary[0]], _risk_line(result))


def first_screen(result: FightFigures) -> Document:
    for screen in _drafts(result):
        if len(to_text(screen, SCREEN_WIDTH).splitlines()) <= SCREEN_HEIGHT:
            break
    return screen
