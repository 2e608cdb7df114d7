"""Foes that are made up for a fight, in place of any that it has."""

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import bestiary, edits, opening, tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.mistakes import examine
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.goals import label_in_words
from yarps_sim.questions.suggest.question import suggest
from yarps_sim.scenarios import mentions
from yarps_sim.scenarios.scenario import load


def _named_foes(draft: Draft, side: tables.TablePath) -> list[str]:
    """The foes on whom the fight's objectives or the heroes' orders depend, those of the objectives first."""
    encounter = draft.scenario().every_encounter[int(side[1]) if len(side) > 1 else 0]
    found = [*mentions.by_keys(encounter), *(one for hero in encounter.sides[PARTY] for one in mentions.by_group(hero))]
    names = (find(one.name, [group.name for group in encounter.sides[FOES]]) for one in found)
    return list(dict.fromkeys(filter(None, names)))


def _cleared(draft: Draft, side: tables.TablePath) -> Draft:
    """The draft without those foes, except the ones whom something names."""
    named = _named_foes(draft, side)
    staying = {name: entry for name, entry in (tables.look(draft.table, side) or {}).items() if name in named}
    cleared = edits.with_table(draft, tables.put(draft.table, side, staying))
    return cleared if all(mistake.is_gap for mistake in examine(cleared)[1]) else draft


def gms_creatures(draft: Draft, side: tables.TablePath, shelves: Shelves) -> Table:
    """The creatures to choose among, or none if there are only the bundled ones, which `suggest` knows."""
    creatures = list(bestiary.creatures(draft, shelves, for_party=False))
    if all(creature.source == bestiary.BUNDLED for creature in creatures):
        return {}
    # A row would lend its keys to anyone here of the same name, and so change the other fights.
    taken, rows = {fold(name) for _, name, _ in tables.combatants(_cleared(draft, side).table)}, {}
    for creature in creatures:
        if fold(creature.name) not in taken:
            taken.add(fold(creature.name))
            rows[creature.name] = creature.entry
    return rows


def _too_grave_already(draft: Draft, at: tables.TablePath, want: str) -> str:
    """Why no foes in this encounter can make the day so mild, or "" if the rest of the day allows it."""
    if len(tables.encounters(draft.table)) < 2 or examine(rest := edits.remove(draft, at))[1]:
        return ""
    danger = playing.of_the_verdict(rest).danger
    if LABELS.index(danger) <= LABELS.index(want):
        return ""
    return f"The day is {label_in_words(danger)} already without this fight, so no foes here can make it {want}."


def suggestions(draft: Draft, side: tables.TablePath, want: str, creatures: Table) -> str:
    if route := tables.route_of(tables.look(draft.table, side[:-1])):
        draft = edits.set_value(draft, (), ["chosen_route"], route)
    if why_none := _too_grave_already(draft, side[:-1], want):
        return render("suggestions.html", offers=[], why_none=why_none, side=side)
    draft = _cleared(draft, side)
    scenario, (seed, runs) = load({**draft.played, "title": draft.title, "bestiary": creatures}), draft.dice()
    encounter = tables.name_at(draft.table, side[:-1]) if len(side) > 1 else None
    named = _named_foes(draft, side)
    runs = runs or playing.FOR_A_LABEL
    found = suggest(scenario, f"danger={want}", named[:1], encounter=encounter, runs=runs, seed=seed, workers=1)
    offers = []
    for one in [found.nearest] if found.nearest else found.suggestions:
        foes = tables.look(opening.table_of(scenario.set(one.changes)), side)
        is_needed = len(tables.look(draft.table, side)) > len(named)  # by a foe who could not be cleared away
        offers.append((one, {k: foe for k, foe in foes.items() if get(foe, "count") != 0 or is_needed or k in named}))
    why_none = f"Nothing in the bestiary was found to make it {want}. This comes nearest:" if found.nearest else ""
    return render("suggestions.html", offers=offers, why_none=why_none, side=side)
