"""The routines that make up an encounter. The engine calls them in order, and knows nothing of what they do."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from yarps_sim.combat.arrivals import call_in, count_down, join, roll_arrival
from yarps_sim.combat.branches import (
    IS_PASSED_OVER,
    count_round,
    day_goes_on,
    end_if_nobody_stands,
    holds_today,
    leave_out_those_not_there,
    remember,
    take_gains,
)
from yarps_sim.combat.checks import CHECKS_PASSED, face, passes_test
from yarps_sim.combat.ending import (
    AVOIDED,
    FAILED,
    MET,
    NOBODY_STANDS,
    OUTCOME,
    avoid,
    complete_round,
    goes_on,
    got_away,
    has_fled,
    objectives,
    settle_outcome,
)
from yarps_sim.combat.moment import ALREADY_DEAD, ALREADY_DOWN, COUNTED_IN, FULL_LIFE_IS_KNOWN, HAS_COME, LIFE_IS_KNOWN
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.expressions import Expressions
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Group, Shape
from yarps_sim.combat.stage import CROWD, Who
from yarps_sim.combat.stat_names import ABSENT, ALERT, PRESENT, WAITING
from yarps_sim.combat.turns import flee, take_turn
from yarps_sim.stats.conditions import ENDINGS
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import Number, equals, maximum, minimum, negation, select, where

Routine = Callable[[FullScene], None]
TIE_BREAKS = 604_800  # the sides of the die that each rolls for himself, where ties in the turn order are rolled


def _roll_up(scene: FullScene, group: Group) -> None:
    """Rolls how many of the group there are, and the life of each, if either is given as dice."""
    stage = scene.stage
    for cohort in scene.shape.cohorts_at[group.side][group.first]:
        if dice := cohort.conduct.rolled_count:
            with stage.about(group.label(group.first)):
                count = stage.roll(dice, "count")
            for who in stage.members([group]):
                with (
                    who.as_one_of([cohort]),
                    stage.when((who.place - group.first >= count) & negation(who[COUNTED_IN])),
                ):
                    who.set("away", ABSENT)
    for who in stage.members_who([group], lambda conduct: conduct.rolled_life):
        assert who.conduct.rolled_life
        life = maximum(stage.roll(who.conduct.rolled_life, "life"), 1)
        full, is_known = f"full_{stage.life}", who[LIFE_IS_KNOWN] | who[FULL_LIFE_IS_KNOWN]
        with stage.when(negation(who[FULL_LIFE_IS_KNOWN])):
            who.set(full, where(is_known, maximum(life, who[stage.life]), life))
        with stage.when(negation(is_known)):
            who.set(stage.life, life)


def _move(members: Iterable[Who], before: int, after: int) -> None:
    """Changes `away` only from `before`, so that one who is absent from a variant of a batch stays absent."""
    for who in members:
        who.set("away", where(equals(who["away"], before), after, who["away"]))


def _guests(scene: FullScene) -> Iterator[Who]:
    return scene.stage.members_who(scene.shape.groups[PARTY], lambda one: one.guest and not one.conjured)


def _latecomers(scene: FullScene) -> Iterator[Who]:
    return scene.stage.members_who(scene.shape.groups[PARTY], lambda conduct: conduct.comes_late)


def _rest(scene: FullScene) -> None:
    stage, carried = scene.stage, [group for group in scene.shape.groups[PARTY] if group.conduct.is_carried]
    _move(_guests(scene), PRESENT, WAITING)  # they have not met the party yet, so no healer spends anything on them
    scene.mechanics.rest(scene.scene, partial(stage.members, scene.shape.in_acting_order(carried)))
    _move(_guests(scene), WAITING, PRESENT)
    for name in scene.shape.renewed:
        stage.tell("renewed", trait=name)
    party = stage.everyone(PARTY)
    party.set("out", party.down)
    party.set("fell", 0)


def _gather(scene: FullScene) -> None:
    """The heroes as they come to the encounter. In the first, their count and their life may have to be rolled."""
    stage, shape = scene.stage, scene.shape
    stage.counts_gains = False
    for side in scene.sides:
        if shape.size(side) > CROWD:
            stage.effect(Op.TAKE_MUSTER, (stage.everyone(side).standing,), side)
    for group in () if shape.follows else shape.groups[PARTY]:
        if group.conduct.is_carried:
            _roll_up(scene, group)


def _sitting_out(scene: FullScene) -> Iterator[Who]:
    return scene.stage.members_who(scene.shape.groups[PARTY], lambda conduct: conduct.sits_out)


def _given(scene: FullScene) -> dict[str, Number]:
    given = scene.shape.given
    return {"given": Expressions(scene, given, None).number(given.expression)} if given else {}


def pass_over(condition: Script, scene: FullScene) -> None:
    """Tests the encounter's `only_if`, before its rest. The engine runs this on a copy of the stats."""
    _gather(scene)
    _move(_latecomers(scene), WAITING, PRESENT)
    _move(_guests(scene), PRESENT, WAITING)
    with scene.when(negation(holds_today(scene, condition, ""))):
        scene.stage.fight.set(IS_PASSED_OVER, 1)
        scene.stage.tell("passed over", **_given(scene))


def prepare(scene: FullScene) -> None:
    """Before the encounter: the party's gains and its rest, who is there, and what is rolled for each fight."""
    stage, shape = scene.stage, scene.shape
    _gather(scene)
    # Heroes who come late to a fight are still with the party until it begins, and at a hazard.
    are_together = shape.follows or shape.surprised_if or any(cohort.conduct.only_if for cohort in shape.cohorts)
    if are_together or not shape.is_fight:
        _move(_latecomers(scene), WAITING, PRESENT)
    if shape.has_gains:
        take_gains(scene)
    if shape.follows:
        _rest(scene)
    leave_out_those_not_there(scene)
    for group in shape.every_group:
        if not (group.side == PARTY and group.conduct.is_carried):
            _roll_up(scene, group)
    if shape.surprised_if:
        stage.fight.set(ALERT, negation(holds_today(scene, shape.surprised_if, "/surprise")))
    if are_together and shape.is_fight:
        for who in _latecomers(scene):
            with who.if_standing(negation(who[HAS_COME])):
                who.set("away", WAITING)
    for who in _sitting_out(scene):
        who.set("away", ABSENT)
    for group in shape.every_group:
        roll_arrival(scene, group)
        if shape.rolled_ties:
            for who in stage.members([group]):
                who.set("tie break", stage.below(TIE_BREAKS, "initiative"))
    if shape.resumption:
        scene.resume_ailments(shape.resumption.ailments)
        for stat, value in shape.resumption.shared:
            stage.fight.set(stat, value)
        scene.mechanics.resume(scene.scene)
    if stage.heard("accounts"):
        for everyone in map(stage.everyone, scene.sides):
            everyone.set("life given", 0)  # healing between encounters is in the life that he starts with
            scene.note_other_change(everyone, everyone[stage.life])


def _count_rounds_up(scene: FullScene) -> None:
    """Counts the rounds that each combatant has lasted, up to the one in which he first fell."""
    if not scene.stage.heard("accounts"):
        return
    for side in scene.sides:
        everyone = scene.stage.everyone(side)
        everyone.set("rounds up", everyone["rounds up"] + negation(_ever_down(everyone)))


def _tell_round(scene: FullScene) -> None:
    """How each side stands. Its life includes those still to arrive, and leaves out the conjured."""
    stage = scene.stage

    def life(who: Who) -> Number:
        return maximum(who[stage.life], 0) * (who.standing | equals(who["away"], WAITING)) * scene.is_not_conjured(who)

    def full_life(who: Who) -> Number:
        return who[f"full_{stage.life}"] * negation(who.is_absent) * scene.is_not_conjured(who)

    facts: dict[str, Number] = {}
    for side, name in enumerate(SIDES):
        facts[f"{name}_standing"] = stage.heads(side)
        facts[f"{name}_life"] = stage.count(side, life)
        facts[f"{name}_full"] = stage.count(side, full_life)
    stage.tell("round", **facts)


def tally_start(scene: FullScene) -> None:
    stage = scene.stage
    if stage.heard("round") and scene.shape.is_fight:
        _tell_round(scene)
    for side in scene.sides:
        everyone = stage.everyone(side)
        for name in scene.mechanics.WORN:
            if stage.is_changing((side, name)):
                stage.note_detail(("lost", name), everyone[name], everyone)
                if side == PARTY and scene.shape.in_series:
                    stage.note(("start", name), maximum(everyone[name], 0), everyone)


def begin(scene: FullScene) -> None:
    stage, shape = scene.stage, scene.shape
    scene.mechanics.begin(scene.scene)
    if shape.may_follow_a_defeat:
        end_if_nobody_stands(scene)
    with stage.when(negation(stage.fight[NOBODY_STANDS])):
        _meet(scene)


def _meet(scene: FullScene) -> None:
    stage, shape = scene.stage, scene.shape
    is_avoided: Number = 0
    if shape.avoid_check is not None:
        is_avoided = passes_test(scene, shape.avoid_check, "avoid")
        with stage.when(is_avoided):
            avoid(scene)
    with stage.when(negation(is_avoided)):
        if shape.hazard:
            face(scene, shape.hazard)
        if not shape.is_fight or shape.has_begun:
            return
        if shape.surprise_check is not None:
            passed = passes_test(scene, shape.surprise_check, "surprise")
            stage.fight.set(ALERT, stage.fight[ALERT] | (passed if shape.surprised == PARTY else negation(passed)))
        with scene.all_at_once():
            for side in scene.sides:
                for who in stage.members(scene.groups_with("start", side)):
                    scene.happens("start", who)


def start_round(scene: FullScene) -> None:
    stage = scene.stage
    _count_rounds_up(scene)
    count_down(scene)
    with stage.when(goes_on(scene, PARTY, FOES)):
        for side in scene.sides:
            stage.fight.set(f"melee against {side}", 0)
            stage.everyone(side).lower("swooped", 1)
        with scene.all_at_once():
            join(scene)
            for side in scene.sides:
                for who in stage.members(scene.groups_with("round_start", side)):
                    scene.happens("round_start", who)


def end_round(scene: FullScene) -> None:
    stage, shape = scene.stage, scene.shape
    hooked = any(hook.point == "round_end" for hook in shape.hooks)
    call_in(scene, only_for_beaten_sides=True)
    with stage.when(goes_on(scene, PARTY, FOES)):
        with scene.all_at_once():
            for side in scene.sides:
                for who in stage.members(
                    shape.in_acting_order(shape.groups[side]) if hooked else scene.groups_with("round_end", side)
                ):
                    scene.happens("round_end", who)
                    with who.if_standing():
                        scene.hooks("round_end", changes_stats=True, fighter=who)
        call_in(scene, only_for_beaten_sides=True)  # the round's own end may have felled the last of a side
        complete_round(scene)
        flee(scene)
        call_in(scene, only_for_beaten_sides=False)


def close_round(scene: FullScene) -> None:
    stage = scene.stage
    went_on = negation(stage.fight[OUTCOME])
    count_round(scene, went_on)
    settle_outcome(scene)
    if stage.heard("round"):
        with stage.when(went_on):
            _tell_round(scene)


def _ever_down(who: Who) -> Number:
    """Whether he went down at any time in this encounter."""
    return (who.down & negation(who["out"])) | who["fell"]


def finish(side: int, scene: FullScene) -> None:
    """What becomes of one side once the fight is over, and its tally."""
    stage, outcome = scene.stage, scene.stage.fight[OUTCOME]
    with stage.when(outcome):
        if side == PARTY and stage.heard("outcome"):
            standing = {SIDES[each]: stage.heads(each) for each in (PARTY, FOES)}
            facts = {"outcome": outcome - 1, "ending": _ending(scene), "avoided": stage.fight[AVOIDED]}
            facts |= {"nobody_stands": stage.fight[NOBODY_STANDS], "goes_on": day_goes_on(scene)}
            facts |= {"loses": stage.fight[FAILED], "passes": stage.fight[CHECKS_PASSED]}
            stage.tell("outcome", **facts, **standing)
        stage.note(("ending", f"{SIDES[side]}_fled"), has_fled(scene, side))
        has_won, has_lost = equals(outcome, 1 + side), equals(outcome, 2 - side)
        if side == PARTY:
            has_lost = has_lost & negation(day_goes_on(scene))  # its fallen are not left behind
        for who in stage.members(scene.shape.groups[side]):
            scene.mechanics.afterwards(scene.scene, who, has_lost)
        everyone = stage.everyone(side)
        down, dead = _ever_down(everyone), scene.is_dead(everyone) & negation(everyone["out"])
        own_row = {"down": down | everyone[ALREADY_DOWN], "dead": dead | everyone[ALREADY_DEAD]}
        for state, holds in own_row.items():
            stage.note((state,), holds, everyone)
        absent = everyone.is_absent
        stage.note(("absent",), absent, everyone)
        stage.note(("absent from wins",), absent & has_won, everyone)
        is_awaited = everyone.by_conduct(lambda conduct: isinstance(conduct.arrives, Script))
        stage.note(("never came",), is_awaited & equals(everyone["away"], WAITING), everyone)
        for name in scene.shape.quarry if side == FOES else ():
            stage.note(("got away", name), got_away(scene, name))
        for name in scene.mechanics.WORN:
            if stage.is_changing((side, name)):
                stage.note_detail(("lost", name), everyone[name], everyone, sign=-1)
                note = stage.note if name == stage.life else stage.note_detail  # every answer gives the life left
                note(("left", name), maximum(everyone[name], 0) * (has_won & negation(absent)), everyone)
        stage.tell("members ended", side=SIDES[side], down=down, dead=dead)
        if stage.heard("accounts"):
            taken = everyone["life given"] - everyone["life removed"] - everyone[stage.life]
            accounts = {"fell_in": (everyone["rounds up"] + 1) * down - 1, "dealt": everyone["dealt"], "taken": taken}
            stage.tell("accounts", side=SIDES[side], took_part=negation(absent), **own_row, **accounts)
        if side == PARTY:
            _tally_party(scene, down, dead)


def _ending(scene: FullScene) -> Number:
    """The place of the fight's ending in ENDINGS."""
    plain = [0, *map(ENDINGS.index, ("foes_down", "party_down", "unresolved"))]
    ending = select(plain, scene.stage.fight[OUTCOME])
    flags = objectives(scene) | {f"{SIDES[side]}_fled": has_fled(scene, side) for side in scene.sides}
    for name, flag in flags.items():
        ending = where(flag, ENDINGS.index(name), ending)
    return ending


def _tally_party(scene: FullScene, down: Number, dead: Number) -> None:
    stage, everyone = scene.stage, scene.stage.everyone(PARTY)
    is_hero = everyone.by_conduct(lambda conduct: conduct.is_counted)
    facts = {"fallen": stage.across(PARTY, down & is_hero), "deaths": stage.across(PARTY, dead & is_hero)}
    is_of_the_party = negation(everyone.is_absent) | everyone.by_conduct(lambda conduct: conduct.sits_out)
    facts["wiped"] = negation(stage.across(PARTY, negation(everyone.down) & is_of_the_party & is_hero))
    stage.note_each_value(("fallen",), facts["fallen"])
    stage.note(("any_death",), minimum(facts["deaths"], 1))
    stage.note(("wipe",), facts["wiped"])
    for name, flag in objectives(scene).items():
        stage.note(("ending", name), flag)
    stage.note(("both objectives",), stage.fight[MET] & stage.fight[FAILED])
    if scene.shape.remembered:
        remember(scene, _ending(scene))
    if not stage.heard("ended"):
        return
    if scene.shape.regulars < scene.shape.size(PARTY):
        facts["guests_fallen"] = stage.across(PARTY, down & is_hero & everyone.by_conduct(lambda one: one.guest))
    if scene.shape.goes_on or scene.shape.may_follow_a_defeat:
        facts |= {"goes_on": day_goes_on(scene), "nobody_stands": stage.fight[NOBODY_STANDS]}
    facts["ending"] = _ending(scene)
    # What is given is asked of the day, in which those who sit this encounter out stand or lie as they did.
    _move(_sitting_out(scene) if scene.shape.given else (), ABSENT, PRESENT)
    stage.tell("ended", outcome=stage.fight[OUTCOME] - 1, **facts, **_given(scene))


def routines(shape: Shape) -> Iterator[tuple[object, Routine]]:
    """Each routine of the encounter, with its name. Those that only read stats come last."""
    if shape.only_if:
        yield "pass over", partial(pass_over, shape.only_if)
    yield "prepare", prepare
    yield "begin", begin
    if shape.is_fight:
        for cohort in shape.cohorts:
            yield cohort.turn, partial(take_turn, cohort)
        yield "start round", start_round
        yield "end round", end_round
    yield "close round", close_round
    for side, groups in enumerate(shape.groups):
        if groups:
            yield ("finish", side), partial(finish, side)
    yield "tally start", tally_start
