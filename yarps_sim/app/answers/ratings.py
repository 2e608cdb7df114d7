"""The ratings in the bestiary, which a GM can add up, and the party's budgets."""

from collections.abc import Iterable

from markupsafe import escape

from yarps_sim.app.answers.verdict import DANGERS, without_paths
from yarps_sim.app.drafts import bestiary
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.mistakes import in_plain_words
from yarps_sim.app.views.html import render
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold
from yarps_sim.scenarios.scenario import load


def _by_unique_name(creatures: Iterable[bestiary.BestiaryRow], taken: Iterable[str]) -> dict[str, bestiary.BestiaryRow]:
    """Each keeps its name, and so the dice of `yarps rate`, unless a hero or another creature has that name."""
    named, used = {}, set(map(fold, taken))
    for creature in creatures:
        named[creature.slot if fold(creature.name) in used else creature.name] = creature
        used.add(fold(creature.name))
    return named


def ratings(party: Table, own: list[Table]) -> dict[str, str]:
    """The HTML of the budgets, and of each creature's rating. `own` has the fields of those that are not bundled."""
    from yarps_sim.questions.rate.question import rate  # the page starts sooner without it

    creatures = [*(bestiary.BestiaryRow(**row) for row in own), *bestiary.bundled_monsters(Draft(party))]
    named = _by_unique_name(creatures, taken=party.get("party", {}))
    rows = {name: creature.entry for name, creature in named.items()}
    empty = {creature.slot: "" for creature in creatures}
    try:
        found = rate(load({**party, "bestiary": rows}), mixes=0, workers=1)
    except InputError as error:
        return empty | {"ratings": escape(f"No ratings: {in_plain_words(error)}")}
    budgets = [(label, found.budgets[0][label]) for label in DANGERS if label in found.budgets[0]]
    slots = {
        named[one.name].slot: render("rating.html", rating=one.rating, note=without_paths(one.note))
        for one in found.ratings
    }
    return empty | slots | {"ratings": render("budgets.html", budgets=budgets)}
