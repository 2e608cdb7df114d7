"""A fight that is being run: who is in it, whose turn it is, and what can be changed of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import look
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, fold, get
from yarps_sim.combat.conduct import DRAW
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Member
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.tracker import Gauge, Mark
from yarps_sim.games.forms.controls import words
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.now.members import MemberReader
from yarps_sim.scenarios.now.over import FightIsOver, check_goes_on
from yarps_sim.scenarios.now.past import routes_left
from yarps_sim.scenarios.now.reading import in_progress, written_now
from yarps_sim.scenarios.now.state import AWAITED, DEAD, DOWN, FLED, LEFT_OUT, STANDING, MemberNow
from yarps_sim.scenarios.now.traits import as_given_here, limited_attacks, read_counters

MOST_TURNS = 99  # of a condition, and of a counter either way


@dataclass(frozen=True)
class Stepper:
    """A number that taps move up and down."""

    key: tuple[str, ...]  # in his table of `[now]`
    label: str
    value: int
    least: int
    most: int
    gauge: Gauge | None = None  # if it is one, `most` is its full value


@dataclass(eq=False)
class Fighter:
    """One row of the Run tab."""

    run: "Run"
    member: Member
    now: MemberNow
    sheet: Sheet

    @property
    def who(self) -> tuple[str, str]:
        """The path to his table in `[now]`."""
        return SIDES[self.member.side], self.member.name

    def stat(self, name: str) -> int:
        return self.run.combat.starts(self.member.side, name)[self.member.place]

    @cached_property
    def gauges(self) -> list[Stepper]:
        """His life first."""
        game, found = self.run.draft.game, []
        for gauge in game.tracker.gauges(self.sheet, self.now.given, game.mechanics):
            value, full, is_life = self.stat(gauge.stat), self.stat(f"full_{gauge.stat}"), gauge.stat == game.life
            least = game.tracker.life_when_dead(self.sheet) or 0 if is_life else 0
            if value or full or gauge.can_pass_full:
                found.append(Stepper((gauge.key,), gauge.label, value, min(least, value), full, gauge))
        return found

    @property
    def conditions(self) -> list[Stepper]:
        found = []
        for ailment, turns in self.now.ailments.items():
            is_table = isinstance(look(self.now.given, ["conditions", ailment.name]), dict)
            key = ("conditions", ailment.name, *(["turns"] if is_table else []))
            found.append(Stepper(key, words(ailment.name), turns, 0, max(turns, MOST_TURNS)))
        return found

    @property
    def limits(self) -> Iterator[Stepper]:
        for name, attack in limited_attacks(self.sheet.conduct, "uses").items():
            uses = attack.uses or 0
            yield Stepper(("uses", name), f"{words(name)}: uses", uses - self.stat(f"{attack.key} used"), 0, uses)
        for name, attack in limited_attacks(self.sheet.conduct, "ready_in").items():
            rounds = max(0, self.stat(f"{attack.key} ready") - self.run.now.round)
            yield Stepper(("ready_in", name), f"{words(name)}: ready in", rounds, 0, attack.every)

    @property
    def counters(self) -> Iterator[Stepper]:
        """Those that last beyond a round. The traits' own scripts see to the others."""
        for trait in {trait.name: trait for trait in self.sheet.conduct.every_trait}.values():
            resetting = [trait.on[event] for event in ("round_start", "round_end") if event in trait.on]
            for name, start in (*trait.counters, *trait.shared):
                if not any(name in script.stats_assigned for script in resetting):
                    value = self.stat(trait.stat(name))
                    if name in dict(trait.shared):
                        value = start + self.run.now.shared.get(trait.shared_stat(name, self.member.side), 0)
                    label = f"{words(trait.name)}: {name.replace('_', ' ')}"
                    yield Stepper(("counters", trait.stat(name)), label, value, min(0, value), max(value, MOST_TURNS))

    @property
    def steppers(self) -> list[Stepper]:
        return [*self.gauges, *self.conditions, *self.limits, *self.counters]

    @property
    def states(self) -> list[tuple[Mark, bool]]:
        """What is true or false of anyone, each with whether it is so."""
        conduct, state, given = self.sheet.conduct, self.now.state, self.now.given
        marks = [] if self.sheet.dies_on_falling else [(Mark((DOWN,), "Down"), state in (DOWN, DEAD))]
        marks += [(Mark((DEAD,), "Dead"), state == DEAD), (Mark((FLED,), "Fled"), state == FLED)]
        if state == AWAITED or given.get("here"):
            marks.insert(0, (Mark(("here",), "Has come"), state != AWAITED))
        if state == AWAITED and (conduct.conjured or isinstance(conduct.arrives, Script)):
            marks.insert(1, (Mark(("arrives",), "Is called", self.run.now.round + 1), bool(self.now.due)))
        if self.run.encounter.is_fight and state != AWAITED:
            marks.append((Mark(("acted",), "Has acted"), self.now.acted))
            if conduct.back or conduct.archer == DRAW:
                marks.append((Mark(("engaged",), "Attacked in melee"), bool(given.get("engaged"))))
        return marks

    @cached_property
    def effects(self) -> list[tuple[Mark, bool]]:
        """The game's own marks, each with whether it is so."""
        company = self.run.reader.companies[self.member.side]
        tracked = next(one for one in company.allies if one.name == self.member.name)

        def is_so(mark: Mark) -> bool:
            written = fold(str(look(self.now.given, mark.key)))
            return (
                written not in ("none", "false", "0")
                if mark.gives is True
                else written in ("true", fold(str(mark.gives)))
            )

        marks = self.run.draft.game.tracker.marks(tracked, company, self.now.state == DOWN)
        return [(mark, is_so(mark)) for mark in marks]

    @property
    def ailments(self) -> list[tuple[Mark, bool]]:
        """The conditions that he can be given, each for the turns that it usually lasts here."""
        sources, had = self.run.reader.sources(self.member.side), {one.name for one in self.now.ailments}
        return [
            (Mark(("conditions", name), words(name), as_given_here(trait, sources)[1]), name in had)
            for name, trait in self.run.conditions.items()
        ]

    @property
    def marks(self) -> list[tuple[Mark, bool]]:
        return [*self.states, *self.effects, *self.ailments]

    @property
    def tags(self) -> list[str]:
        """What his row says of him at a glance."""
        tags = [] if self.now.state in (STANDING, AWAITED) else [self.now.state.capitalize()]
        if self.now.state == AWAITED:
            arrives = self.now.due or (not self.sheet.conjured and self.sheet.conduct.arrives)
            tags.append(f"Comes in round {arrives}" if type(arrives) is int else "Not here yet")
        if self.is_surprised:
            tags.append("Surprised")
        if self.now.state in (DEAD, FLED):
            return tags
        tags += [mark.label for mark, is_so in self.effects if is_so]
        return [*tags, *(f"{one.label} {one.value}" for one in self.conditions)]

    @property
    def is_surprised(self) -> bool:
        return self.run.now.round == 1 and self.run.combat.shape.surely_surprised == self.member.side

    @property
    def is_in_the_order(self) -> bool:
        """Whether his turn comes round, even if he can do nothing in it."""
        due = self.now.due or (not self.sheet.conjured and self.sheet.conduct.arrives)
        is_there = self.now.state in (STANDING, DOWN) or (self.now.state == AWAITED and due == self.run.now.round)
        return is_there and not self.is_surprised and self.run.encounter.is_fight

    @property
    def takes_turns(self) -> bool:
        if self.now.state == DOWN:
            return self.is_in_the_order and any("down_turn" in trait.on for trait in self.sheet.conduct.traits)
        return self.is_in_the_order


class Run:
    """It raises `InputError` if `[now]` has a mistake, but not if the fight is over."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.table = draft, written_now(draft.table) or {}
        prepared = draft.scenario()
        route = routes_left(self.table, draft.table, prepared.routes)[0]
        self.scenario = prepared if route == prepared.route else draft.scenario(route)
        with at("now"):
            self.encounter, *self.later = in_progress(
                self.table, self.scenario.encounters, self.scenario.every_encounter
            )
        assert self.encounter.now
        self.now = self.encounter.now
        self.combat = compile_encounter(self.encounter, bool(self.later))

    @property
    def as_prepared(self) -> Encounter:
        """The encounter with what is behind, such as its `only_if` and its `avoid_check`."""
        return next(one for one in self.scenario.encounters if one.path == self.encounter.path)

    @property
    def has_a_sequel(self) -> bool:
        """Whether any encounter of the file comes after this one."""
        return self.encounter.path != self.scenario.every_encounter[-1].path

    @cached_property
    def reader(self) -> MemberReader:
        return MemberReader(self.table, self.encounter, self.now.round)

    @cached_property
    def everyone(self) -> list[Fighter]:
        """In turn order. Last come those who have no turns in this encounter."""
        shape, order = self.combat.shape, self.combat.orders[PARTY]
        rest = [(side, place) for side in (PARTY, FOES) for place in range(shape.size(side))]
        sheets = [
            {one.name: one.sheet for one in side} for side in (self.encounter.sides[PARTY], self.encounter.sides[FOES])
        ]
        sheets[PARTY] |= {hero.name: hero.sheet for hero in self.encounter.sitting_out}
        found = []
        for side, place in dict.fromkeys([*order, *rest]):
            group = shape.group_at[side][place]
            member = Member(group.member_name(place), side, place, group)
            found.append(Fighter(self, member, self.now.sides[side][member.name], sheets[side][group.name]))
        return found

    @cached_property
    def fighters(self) -> list[Fighter]:
        return [one for one in self.everyone if one.now.state != LEFT_OUT and not one.member.group.conduct.sits_out]

    def fighter(self, who: Any) -> Fighter:
        if found := next((one for one in self.fighters if one.who == tuple(who)), None):
            return found
        raise InputError("they are no longer in this fight, so nothing has changed.")

    @cached_property
    def current(self) -> Fighter | None:
        """The one whose turn it is."""
        return next((one for one in self.fighters if one.takes_turns and not one.now.acted), None)

    @cached_property
    def conditions(self) -> dict[str, Trait]:
        """By folded name, with those first that something in this fight gives."""
        library = self.encounter.rules.library
        usual = (name for trait in library.traits.values() for name in trait.conditions_applied)
        names = dict.fromkeys(map(fold, [*(trait.name for trait in self.encounter.conditions(library)), *usual]))
        return {name: library.traits[name] for name in names if name in library.traits}

    @cached_property
    def over(self) -> FightIsOver | None:
        try:
            check_goes_on(self.encounter)
        except FightIsOver as over:
            return over
        return None

    def written_out(self) -> Table:
        """`[now]` in one spelling, and with what it says of a group said of each member, where they are known."""
        table = {key: value for key, value in self.table.items() if key not in SIDES}
        if "round" in table:
            table["round"] = self.now.round
        if self.scenario.is_series:
            table["encounter"] = self.encounter.name
        for side in SIDES:
            table[side] = {}
        for one in self.everyone:
            side, group, given = one.who[0], one.member.group, dict(one.now.given)
            if not all(self.now.sides[group.side][group.member_name(place)].is_counted_in for place in group.places):
                for name in (group.name, one.member.name):
                    if (written := get(self.table.get(side, {}), name)) is not None:
                        table[side][name] = written
                continue
            if one.now.state == AWAITED:
                given.pop("here", None)
            if isinstance(effects := given.get("effects"), list | str):
                given["effects"] = dict.fromkeys([effects] if isinstance(effects, str) else effects, True)
            if "counters" in given:
                traits = [*one.sheet.conduct.every_trait, *self.conditions.values()]
                given["counters"] = {trait.stat(name): n for trait, name, n in read_counters(given["counters"], traits)}
            if given or group.conduct.count_varies:
                table[side][one.member.name] = given
        return table
