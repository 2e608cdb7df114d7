"""Encounters that are made up for an empty fight."""

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import bestiary, opening, tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table, fold
from yarps_sim.questions.suggest.question import suggest
from yarps_sim.scenarios.scenario import load


def gms_creatures(draft: Draft, shelves: Shelves) -> Table:
    """The creatures to choose among, or none if there are only the bundled ones, which `suggest` knows."""
    creatures = list(bestiary.creatures(draft, shelves, for_party=False))
    if all(creature.source == bestiary.BUNDLED for creature in creatures):
        return {}
    # A row would lend its keys to anyone here of the same name, and so change the other fights.
    taken, rows = {fold(name) for _, name, _ in tables.combatants(draft.table)}, {}
    for creature in creatures:
        if fold(creature.name) not in taken:
            taken.add(fold(creature.name))
            rows[creature.name] = creature.entry
    return rows


def suggestions(draft: Draft, side: tables.TablePath, want: str, creatures: Table) -> str:
    scenario = load({**draft.table, "title": draft.title, "bestiary": creatures})
    encounter = tables.name_at(draft.table, side[:-1]) if len(side) > 1 else None
    seed, runs = draft.dice()
    found = suggest(
        scenario, f"danger={want}", encounter=encounter, runs=runs or playing.FOR_A_LABEL, seed=seed, workers=1
    )
    shown = [found.nearest] if found.nearest else found.suggestions
    foes = [tables.look(opening.table_of(scenario.set(one.changes)), side) for one in shown]
    return render(
        "suggestions.html", offers=zip(shown, foes, strict=True), is_missed=bool(found.nearest), want=want, side=side
    )
