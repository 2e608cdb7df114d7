"""What a playtest found of one variant, in sentences."""

import math
from collections.abc import Iterator

from yarps_sim.questions.playtest.effects import Effect, Subgroup
from yarps_sim.questions.shared.harms import large_harms
from yarps_sim.questions.shared.many_fights.notes import against
from yarps_sim.results.figures import NAMES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import is_bound
from yarps_sim.stats.phrases import capitalised, listed, signed

CHANGES = {  # for less, and for more
    "rounds": ("Fights are shorter.", "Fights are longer."),
    "retuned_rounds": ("At equal danger, fights are shorter.", "At equal danger, fights are longer."),
    "any_death": ("Fewer heroes die.", "More heroes die."),
    "any_down": ("Fewer go down.", "More go down."),
    "unresolved": ("Fewer fights are unresolved.", "More fights are unresolved."),
    "swinginess": ("Luck counts for less.", "Luck counts for more."),
    "role_gap": ("The gap between roles narrows.", "The gap between roles widens."),
}
UNCHANGED = "changes nothing in any of these fights."
REPRICED = "its prices are not judged, since the heroes were bought at the old ones."


def where(part: Subgroup) -> str:
    if part.by == "opposition":
        return against(part.name)
    return {"power": "at", "build": "for the", "scenario": "in"}[part.by] + f" {part.name}"


def _with_gain(parts: list[Subgroup]) -> str:
    ranked = sorted(parts, key=lambda part: -abs(part.gain.value))
    return listed([f"{where(part)} ({signed(part.gain)})" for part in ranked], 4)


def bound_of(worth: Estimate) -> float:
    """The finite end of a one-sided estimate, rounded outwards to a tenth so that it claims no more than is known."""
    if math.isfinite(worth.low):
        return math.floor(10 * worth.low) / 10
    return math.ceil(10 * worth.high) / 10


def _worth(effect: Effect, unit: str | None) -> str:
    worth = effect.worth
    if not worth or not unit or worth.sign != effect.sign:
        return ""
    if is_bound(worth):
        size = abs(bound_of(worth))
        if not size:
            return ""
        amount = f"at least {size:.1f}"
    else:
        size, amount = abs(worth.value), signed(worth, 1).lstrip("+-")
    if size >= 1:
        return f", worth {amount} {unit}s"
    return f", worth {amount} of {'an' if unit[0] in 'aeiou' else 'a'} {unit}"


def never_fired(traits: list[str]) -> str:
    return f"{listed([name.replace('_', ' ') for name in traits], 20)} never fired"


def verdict(effect: Effect, unit: str | None) -> str:
    """State whom a variant favours, by how much, and any large harm. `unit` is the name of the standard foe."""
    if not effect.changed:
        return f"{effect.name}: {UNCHANGED}"
    if effect.is_idle and effect.never_fired:
        return f"{effect.name}: not tested, since {never_fired(effect.never_fired)} in any of these fights."
    if effect.is_idle:
        return f"{effect.name}: changed the result of no run in any of these fights."
    changes = {name: effect.difference[name] for name in large_harms(effect.difference)} | {"party": effect.gain}
    figures = ", ".join(f"{NAMES[name]} {signed(changes[name])} points" for name in dict.fromkeys(("party", *changes)))
    if not effect.sign:
        return f"{effect.name}: not shown to favour either side overall; {figures}."
    side = "party" if effect.sign > 0 else "foes"
    return f"{effect.name}: favours the {side}{_worth(effect, unit)}; {figures}."


def _about_measures(effect: Effect) -> str:
    sentences = [
        more if figure.value > 0 else less
        for name, (less, more) in CHANGES.items()
        if name in (*effect.shown, *large_harms(effect.difference)) and (figure := effect.figure(name))
    ]
    if "rounds" in effect.shown and "retuned_rounds" in effect.difference.keys() - effect.shown:
        sentences.insert(1, "At equal danger, that is not shown.")
    return " ".join(sentences) or "No change is shown in length, deadliness or swinginess."


def _about_builds(effect: Effect, builds: list[Subgroup]) -> str:
    sentences = []
    for sign, verb, fares in ((1, "gain", "better"), (-1, "lose", "worse")):
        names = [part.name for part in builds if part.sign == sign]
        if len(names) == len(builds):
            sentences.append(f"All roles {verb}.")
        elif names:
            sentences.append(f"Roles that {verb}: {listed(names)}.")
        sentences += [f"The {role} fares {fares} than most." for role, side in effect.stand_out.items() if side == sign]
    return " ".join(sentences) or "No role is shown to gain or lose."


def _about_fights(effect: Effect) -> Iterator[str]:
    if not effect.sign:
        for sign, verb in ((1, "helps"), (-1, "hurts")):
            if parts := [part for part in effect.parts if part.by != "build" and part.sign == sign]:
                yield f"It {verb} the party {_with_gain(parts)}."
        return
    if effect.opposite:
        yield f"It does the opposite {_with_gain(effect.opposite)}."
    if opposed := effect.against_the_rest:
        yield f"It goes the other way in {len(opposed)} of the made-up fights, most of all in {opposed[0]}."
    elif not effect.opposite:
        yield "Nowhere is it shown to do the opposite."


def findings(effect: Effect) -> Iterator[str]:
    """What is shown besides the verdict."""
    if effect.repriced:
        yield f"{capitalised(REPRICED)} Try `builds` or `prices`."
    if effect.is_idle:
        return
    if effect.never_fired:
        yield f"{capitalised(never_fired(effect.never_fired))} in any of these fights."
    yield _about_measures(effect)
    if builds := [part for part in effect.parts if part.by == "build"]:
        yield _about_builds(effect, builds)
    yield from _about_fights(effect)


def exceptions(effect: Effect) -> str:
    """One line on where a variant departs from its mean effect, for a ranking of many. It may be empty."""
    found = [f"{'better' if sign > 0 else 'worse'} for the {role} than most" for role, sign in effect.stand_out.items()]
    if effect.opposite:
        found.append(f"the opposite {_with_gain(effect.opposite)}")
    elif not effect.sign and (parts := [part for part in effect.parts if part.sign]):
        found.append(f"it changes the party's wins {_with_gain(parts)}")
    return "; ".join(found) + "." if found else ""


def untested(effects: list[Effect]) -> Iterator[str]:
    """Name the variants that these fights could not test, or tested only in part."""
    for effect in effects:
        if effect.repriced:
            yield f"{effect.name}: {REPRICED}"
        if effect.never_fired:
            yield f"{effect.name}: {never_fired(effect.never_fired)} in any of these fights."
    if idle := [effect.name for effect in effects if effect.is_idle and not (effect.repriced or effect.never_fired)]:
        yield f"No result in any of these fights is changed by {listed(idle, len(idle))}."
