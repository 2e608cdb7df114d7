"""`sheet`: each combatant as the program understood them."""

from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.traits.library import in_words
from yarps_sim.questions.fight.view import notes
from yarps_sim.questions.shared.options_help import CHANGES_ONLY, options_help
from yarps_sim.questions.shared.path_words import group_label, value_in_words
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.scenario import Scenario, Source


def _every_group(scenario: Scenario) -> list[tuple[Parts, GroupEntry]]:
    """Those of every route, and each hero again after each of his gains."""
    gained = [pair for encounter in scenario.every_encounter for pair in encounter.gained()]
    return [*scenario.groups(on_every_route=True), *gained]


def _side(path: Parts) -> str:
    return "party" if path[-2] == "gains" else path[-2]


def _kill_orders(scenario: Scenario, path: Parts, group: GroupEntry) -> dict[str, list[str]]:
    """A group's kill order, under the party's plan, in each encounter where it picks sensibly and has a choice."""
    side, found = SIDES.index(_side(path)), {}
    for encounter, targeting in zip(scenario.as_written.encounters, scenario.targetings, strict=True):
        is_there = path == ("party", path[-1]) or any(other is group for other in encounter.sides[side])
        if is_there and (picks := targeting[side].get(group.name)) and picks.tiers:
            found[encounter.name] = picks.kill_order
    return found


def _combatant(scenario: Scenario, path: Parts, group: GroupEntry) -> Table:
    sheet, conduct = group.sheet, group.sheet.conduct
    kill_orders = _kill_orders(scenario, path, group)
    where = {"from_encounter" if path[-2] == "gains" else "encounter": path[1]} if len(path) > 2 else {}
    return {
        "side": _side(path),
        **where,
        "points": sheet.points,
        **sheet.figures,
        "target": sheet.target or getattr(scenario.ruleset.rules, f"{_side(path)}_target"),
        "kill_order": kill_orders if scenario.is_series else next(iter(kill_orders.values()), []),
        "notes": list(sheet.notes),
        "line": sheet.entry.line,
        "placing": sheet.placing,
        "traits": [in_words(trait) for trait in conduct.traits],
        "own_notes": sheet.entry.notes,
        "assumed": list(sheet.entry.assumed),
        "not_played": list(scenario.not_played(group)),
    }


def _sheet_lines(scenario: Scenario, path: Parts, group: GroupEntry) -> Lines:
    sheet, figures, lists = group.sheet, [], []
    for key, value in sheet.figures.items():
        if isinstance(value, list) and value:
            lists.append(f"{key}: {'; '.join(value)}")
        elif isinstance(value, dict) and value:
            lists.append(f"{key}: {value_in_words(value)}")
        elif (value or value == 0) and key not in scenario.game.summarised:
            figures.append(f"{key.replace('_', ' ')} {value_in_words(value)}")
    labelled = {
        "targets": sheet.target,
        "notes": "; ".join(filter(None, sheet.entry.notes.splitlines())),
        "assumed": " ".join(sheet.entry.assumed),
        "not played": "; ".join(scenario.not_played(group)),
    }
    lines = [sheet.summary, ", ".join(figures), *lists, *sheet.notes]
    lines += [f"{label}: {text}" for label, text in labelled.items() if text]
    for where, order in _kill_orders(scenario, path, group).items():
        lines.append(f"kill order{f' in {where}' if scenario.is_series else ''}: {', '.join(order)}")
    who = group_label(group.name, sheet.entry.count) if sheet.count else f"{group.name} ×0"
    where = f"{path[-2]}, {path[1]}" if len(path) > 2 else path[-2]
    if path[-2] == "gains":
        where = f"party, from {path[1]} on"
    return Lines(f"{who} ({where}), {sheet.points} points", list(filter(None, lines)))


def _traits_in_play(scenario: Scenario) -> Lines:
    had = [trait for _, group in _every_group(scenario) for trait in group.sheet.conduct.every_trait]
    in_play = (*had, *scenario.ruleset.library.conditions(had))
    return Lines("Traits", list(dict.fromkeys(f"{trait.name}: {trait.about}" for trait in in_play if trait.about)))


@options_help(CHANGES_ONLY)
def sheet(scenario: Source, **options: Unpack[Options]) -> Listing:
    """Show each combatant as the program understood them.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.

    Returns:
        A listing with `combatants`, each with its `name`, `side`, `points`, `traits` and the game's own figures.

    Example:
        >>> import yarps_sim as ys
        >>> [combatant["side"] for combatant in ys.sheet("duel").combatants]
        ['party', 'foes']
    """
    with Work(**options) as work:
        loaded = work.load(scenario)
        if is_ready := all(encounter.is_ready for encounter in loaded.encounters):
            (loaded,) = planned(work, [loaded])
    combatants, blocks = [], []
    for path, group in _every_group(loaded):
        keys = _combatant(loaded, path, group)
        combatants += [{"name": name, **keys} for name in group.member_names]
        blocks.append(_sheet_lines(loaded, path, group))
    blocks.append(_traits_in_play(loaded))
    if is_ready:
        blocks.append(Lines("", notes(loaded, shows_points=True)))
    rows = [
        {key: value_in_words(value) if isinstance(value, list | dict) else value for key, value in row.items()}
        for row in combatants
    ]
    text = Document("", [loaded.title], blocks, footer(None, None, loaded.ruleset))
    return Listing(text, {"system": loaded.game.name, "combatants": combatants}, rows)
