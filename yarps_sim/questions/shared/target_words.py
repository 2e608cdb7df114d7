"""How each side picks its targets, in sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.now.state import STANDING
from yarps_sim.scenarios.plans.choices import Focusing, encounter_names
from yarps_sim.scenarios.plans.names import TACTIC_IN_WORDS, WHO, called
from yarps_sim.scenarios.plans.plan import Plan, sentences
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import SENSIBLE, Targeting, Targetings
from yarps_sim.scenarios.ties import in_the_doorway
from yarps_sim.stats.phrases import counted, listed

NO_CHOICE = "The heroes play as the file has them."
MOST_PLANS = 5  # that are told of a sweep
MOST_NAMED = 4  # of a kill order, in a sentence


def commonest(encounter: Encounter, targeting: Targetings, side: int) -> tuple[Targeting, bool] | None:
    """A side's commonest way of picking targets, and whether all use it. None if the side has no choice."""
    heads = Counter[Targeting]()
    for group in encounter.sides[side]:
        if group.name in targeting[side]:
            heads[targeting[side][group.name]] += group.sheet.count
    return (heads.most_common(1)[0][0], len(heads) == 1) if heads else None


def _in_turn(names: Sequence[str], encounter: Encounter, side: int, most: int) -> str:
    each = [called(name, encounter, 1 - side) for name in names[:most]]
    return ", then ".join(each) + (", then the rest" if len(names) > most else "")


def in_words(picks: Targeting, encounter: Encounter, side: int, most: int = MOST_NAMED) -> str:
    """A way of picking targets, in words that can follow "The heroes"."""
    order = picks.kill_order
    if picks.tactic != SENSIBLE:
        named = f"go for {_in_turn(order, encounter, side, MOST_NAMED)}, and then " if order else ""
        return named + TACTIC_IN_WORDS[picks.tactic]
    if len(order) == 1:
        return f"gang up on {called(order[0], encounter, 1 - side)}, one at a time"
    return f"go for {_in_turn(order, encounter, side, most)}"


def _sentence(fights: Sequence[tuple[Encounter, Targetings]], side: int, most: int) -> str:
    """Describe how one side picks targets. In a day, a sensible side has a kill order for each encounter."""
    each = [(encounter, *found) for encounter, targeting in fights if (found := commonest(encounter, targeting, side))]
    if not each:
        return ""
    phrases = Counter(in_words(picks, encounter, side, most) for encounter, picks, _ in each)
    is_everyone = all(is_everyone for _, _, is_everyone in each)
    if len(phrases) > 1 and all(picks.tactic == SENSIBLE for _, picks, _ in each):
        shown = 1 if most == 1 else None
        orders = [f"{_in_turn(picks.kill_order[:shown], one, side, most)} ({one.name})" for one, picks, _ in each]
        told = listed(orders, 4) if most == 1 else "; ".join(orders)
        return f"The {WHO[side]} {'' if is_everyone else 'mostly '}go first for {told}."
    return f"The {WHO[side]} {'' if is_everyone and len(phrases) == 1 else 'mostly '}{phrases.most_common(1)[0][0]}."


def _fights(scenario: Scenario, index: int | None, unreached: Sequence[str]) -> dict[str, tuple[Encounter, Targetings]]:
    each = list(zip(encounter_names(scenario), scenario.encounters, scenario.targetings, strict=True))
    meant = each if index is None else [each[index]]
    return {name: (one, picks) for name, one, picks in meant if one.is_fight and name not in unreached}


def _how_the_heroes_play(scenario: Scenario, index: int | None, most: int, unreached: Sequence[str] = ()) -> list[str]:
    """Their plan, and whom they go for where it does not say that of most of them."""
    plan, fights = scenario.plan, _fights(scenario, index, unreached)
    here = {seat: value for seat, value in plan.settings.items() if seat.encounter in fights}
    told = [plan.words] if index is None else [f"{one}." for one in sentences(scenario, PARTY, plan.choices, here)]
    aiming = Counter(seat.encounter for seat in here if seat.key == Focusing.key)
    untold = [fight for name, fight in fights.items() if 2 * aiming[name] <= len(fight[1][PARTY])]
    usual = _sentence(untold, PARTY, most)
    if usual and len(untold) < len(fights):
        usual = f"Elsewhere t{usual[1:]}"
    return list(filter(None, [*told, usual]))


def plan_in_words(scenario: Scenario, index: int | None = None) -> str:
    """Of the scenario, or of one encounter. Where the usual play stands, it is described in place of a plan."""
    whole = scenario.plan.words if index is None else ""
    return whole or " ".join(_how_the_heroes_play(scenario, index, MOST_NAMED)) or NO_CHOICE


def how_they_pick(
    scenario: Scenario, index: int | None = None, most: int = MOST_NAMED, unreached: Sequence[str] = ()
) -> list[str]:
    """The party's plan and both sides' targets in one line, for the scenario or one encounter, if there is a choice."""
    of_the_foes = _sentence(list(_fights(scenario, index, unreached).values()), FOES, most)
    line = " ".join(filter(None, [*_how_the_heroes_play(scenario, index, most, unreached), of_the_foes]))
    return [line] if line else []


def _holders(encounter: Encounter, side: int) -> str:
    """Those who hold the doorway as the fight begins, as in "Mira and 2 of the Guards"."""
    there = {name: group for group in encounter.present[side] for name in group.member_names}
    if encounter.now:
        there = {name: group for name, group in there.items() if encounter.now.sides[side][name].state == STANDING}
    else:
        there = {name: one for name, one in there.items() if not (one.sheet.conduct.comes_late or one.sheet.conjured)}
    groups = {name: group for name, group in there.items() if not group.sheet.conduct.back} or there
    first = [name for name in in_the_doorway(encounter, side) if name in groups][: encounter.circumstances.frontage]
    each = []
    for name, count in Counter(groups[member].name for member in first).items():
        size = sum(group.name == name for group in groups.values())
        each.append(("" if count == size else f"{count} of ") + called(name, encounter, side))
    return listed(each)


def doorway_holders(encounter: Encounter) -> Iterator[str]:
    if encounter.circumstances.frontage and (party := _holders(encounter, PARTY)):
        foes = _holders(encounter, FOES)
        yield f"The doorway is held by {party}{f', against {foes}' if foes else ''}."


def target_figures(scenario: Scenario, index: int) -> Table:
    """For each side that has a choice, its commonest tactic and kill order."""
    encounter, targeting = scenario.encounters[index], scenario.targetings[index]
    each = {SIDES[side]: commonest(encounter, targeting, side) for side in (PARTY, FOES) if encounter.is_fight}
    return {side: {"tactic": one[0].tactic, "kill_order": one[0].kill_order} for side, one in each.items() if one}


def changed_kill_orders(base: Scenario, changed: Scenario) -> Iterator[str]:
    """Describe each kill order that differs between two scenarios, among the combatants that both have."""
    before = dict(zip((encounter.name for encounter in base.encounters), base.targetings, strict=True))
    for encounter, targeting in zip(changed.encounters, changed.targetings, strict=True):
        earlier = before.get(encounter.name) if base.is_series else base.targetings[0]
        for side in (PARTY, FOES) if earlier else ():
            assert earlier
            moved = {name: now for name, now in targeting[side].items() if _is_reordered(earlier[side].get(name), now)}
            if moved:
                where = f" in {encounter.name}" if changed.is_series else ""
                first = next(iter(moved.values()))
                names = [name for name, picks in moved.items() if picks == first]
                who = f"the {WHO[side]}" if len(names) == len(targeting[side]) else listed(names, 3)
                order = _in_turn(first.kill_order, encounter, side, MOST_NAMED)
                yield f"It changes the kill order of {who}{where} to {order}."


def changed_plan(base: Scenario, changed: Scenario) -> str:
    """A sentence, if the party now plays otherwise than by as much of its old plan as is still open."""
    plan = changed.plan
    if plan.changes == base.plan.changes or plan.changes == base.plan.held_in(changed.as_written).changes:
        return ""
    return f"It changes the plan to this: {plan.words}" if plan.changes else "It changes the plan, to the usual play."


def differing_plans(plans: Sequence[tuple[str, Plan]], noun: str) -> list[str]:
    """The commonest plans among some labelled fights, if they have more than one."""
    labels: dict[str, list[str]] = {}
    for label, plan in plans:
        labels.setdefault(plan.words or "The usual play.", []).append(label)
    common = sorted(labels.items(), key=lambda pair: -len(pair[1]))[:MOST_PLANS]
    lines = [
        f"With {', or with '.join(some)}: {words}"
        if len(some) < 3
        else f"In {counted(len(some), noun)}, such as {some[0]}: {words}"
        for words, some in common
    ]
    return [f"The party has {len(labels)} different plans here.", *lines] if len(labels) > 1 else []


def _is_reordered(before: Targeting | None, after: Targeting) -> bool:
    if not (before and before.tiers and after.tiers):
        return False
    was, now = before.kill_order, after.kill_order
    return [name for name in was if name in now] != [name for name in now if name in was]


def uneven_mirror(scenario: Scenario) -> Iterator[str]:
    """Warn if identical sides have different tactics, since the fight is then not even."""
    rules = scenario.ruleset.rules
    if scenario.is_series or (rules.party_target == rules.foes_target and not scenario.plan.changes):
        return
    (encounter,), (targeting,) = scenario.as_written.encounters, scenario.as_written.targetings
    party, foes = (
        Counter((group.sheet.summary, group.sheet.target) for group in groups for _ in range(group.sheet.count))
        for groups in encounter.sides
    )
    tactics = [Counter(picks.tactic for picks in side.values()).keys() for side in targeting]
    mending = ["rules.party_plans=false"] if scenario.plan.changes else []
    if tactics[PARTY] != tactics[FOES]:
        mending.insert(0, f"rules.foes_target={rules.party_target}")
    if party == foes and mending:
        how = "picks sensibly" if tactics[PARTY] != tactics[FOES] else "has a plan"
        yield f"Both sides have the same sheets, but only one {how}. For an even fight, set {' and '.join(mending)}."
