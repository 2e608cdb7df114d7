"""How a day branches, as the page offers it and shows it."""

from collections.abc import Iterator
from dataclasses import replace

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import look
from yarps_sim.games.forms.combatant import only_if_menu
from yarps_sim.games.forms.controls import Control, KeyPath
from yarps_sim.games.traits.condition_words import condition_in_words


def branching_control(draft: Draft, at: KeyPath, control: Control) -> Control:
    """The control of a route, or of a condition on earlier encounters, with what this day offers."""
    if control.key == ("route",):
        return replace(control, choices=[(route, route) for route in tables.routes(draft.table)], is_wide=True)
    if control.key in (("only_if",), ("surprised_if",)):
        offered, written = tables.earlier_outcomes(draft.table, at), look(draft.table, [*at, *control.key])
        return only_if_menu(str(control.key[0]), control.label, offered, written)
    return control


def tags(draft: Draft, at: KeyPath) -> Iterator[str]:
    """What decides whether the encounter is played, and what follows it."""
    encounter = look(draft.table, at)
    if route := tables.route_of(encounter):
        yield f"Route: {route}"
    if isinstance(condition := look(encounter, ["only_if"]), str):
        yield f"Only if {condition_in_words(condition)}"
    if look(encounter, ["goes_on"]) is True:
        yield "The day goes on after a defeat"
