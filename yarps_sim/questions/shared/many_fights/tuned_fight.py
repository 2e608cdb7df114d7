"""One fight, made up or the designer's own: how it is tuned to a danger, and its versions under each change."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from yarps_sim.base import limits
from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.shape import FOES
from yarps_sim.games.api.maker import DAY, HORDE, HORDE_SPREAD, Foe
from yarps_sim.questions.shared.head_counts import changed_count, removable
from yarps_sim.questions.shared.many_fights.danger import EVEN, LEAD_OF_AN_EDGE, Danger, crossing, lead
from yarps_sim.questions.shared.variants import Change, applied
from yarps_sim.questions.shared.whole_game import first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.bracket import Bracket, bracket
from yarps_sim.sampling.race import Lap, Search
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry, head_count
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.paths import Parts, join_path, split_path
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, load

OWN = "your scenarios"
TUNING_RUNS, MOST_LOOKS = 512, 8
MOST_ADDED = 50  # foes, to one encounter
FOES_FOR_A_STRIDE = 6  # adding one foe for every six cuts the party's lead by about one standard deviation


class FoeStrength(NamedTuple):
    """How far a fight has been tuned."""

    more_foes: int = 0  # fewer, below 0
    notches: int = 0  # by which the foes are turned up


AS_WRITTEN = FoeStrength()


def _rank_and_file(scenario: Scenario, encounter: Encounter) -> list[tuple[Parts, GroupEntry]]:
    """The groups whose numbers may change. A lone chief stays alone where he has followers."""
    groups = [
        (path, group)
        for path, group in scenario.groups()
        if any(group is foe for foe in encounter.sides[FOES]) and group.sheet.count and not group.sheet.conjured
    ]
    return [(path, group) for path, group in groups if group.sheet.count > 1] or groups


def _queue(scenario: Scenario, more: bool) -> list[Parts]:
    """The order in which to add or remove foes, as their groups' paths. It keeps the groups in proportion."""
    turns: list[tuple[float, Parts]] = []
    for encounter in scenario.encounters:
        groups, named = _rank_and_file(scenario, encounter), names_mentioned(encounter)
        room = limits.COMBATANTS - sum(group.sheet.count for side in encounter.sides for group in side)
        here = [
            ((number + 0.5) / group.sheet.count, path)
            for path, group in groups
            for number in range(MOST_ADDED if more else removable(group, named, leaving=1))
        ]
        # Half of the room is left for the foes that a variant adds.
        turns += sorted(here)[: min(MOST_ADDED, room // 2)] if more else here
    return [path for _, path in sorted(turns)]


def is_of_the_rules(change: Change) -> bool:
    """Whether a change leaves every combatant's entry as it is."""
    return isinstance(change, Mapping) and all(fold(split_path(path)[0]) in ("rules", "traits") for path in change)


def held(scenario: Scenario, plan: Plan) -> Scenario:
    """The scenario under a plan that was found for another version of it. For most fights the usual play stands."""
    return scenario.following(plan) if plan.changes else scenario


def as_a_day(fights: Mapping[str, Table]) -> Table:
    """The scenarios of some fights of one party, by name, as the scenario of a day."""
    first = next(iter(fights.values()))
    encounters = {name: {"foes": fight["foes"]} for name, fight in fights.items()}
    return {key: value for key, value in first.items() if key != "foes"} | {"encounters": encounters}


def _with_last_hero(scenario: Scenario, hero: Table) -> Scenario:
    whole = scenario.to_dict()
    return load(whole | {"party": whole["party"] | {scenario.party[-1].name: hero}})


@dataclass
class TunedFight:
    written: Scenario
    opposition: str
    points: int | None  # of each hero
    roles: dict[str, float]  # each one's share of the party
    number: int  # among all the fights
    danger: Danger = EVEN
    tried: dict[FoeStrength, Figures] = field(default_factory=dict)
    is_last_draw: bool = False  # of a made-up fight that no earlier draw could tune
    stays_as_written: bool = False  # it is then tuned only to measure swinginess
    plan: Plan = field(default_factory=Plan)  # the party's, under the old rules. No scenario here follows it yet
    _fits: dict[Figures, float] = field(default_factory=dict, repr=False, init=False)
    _under_old_rules: dict[FoeStrength, Scenario] = field(default_factory=dict, repr=False, init=False)

    @property
    def identity(self) -> object:
        """All that decides how it is played, as plain data."""
        return (
            self.written.to_dict(),
            self.opposition,
            self.number,
            self.danger.name,
            self.setting,
            self.best_fit,
            self.plan.changes,
        )

    def changed(self, change: Change) -> Scenario:
        """The fight as written, under a change. A made-up day takes it fight by fight, so that any change suits it."""
        if self.opposition != DAY or is_of_the_rules(change):
            return applied(self.written, change)
        whole = self.written.to_dict()
        fights = {name: load(whole | encounter) for name, encounter in whole.pop("encounters").items()}
        return load(as_a_day({name: applied(fight, change).to_dict() for name, fight in fights.items()}))

    def at(self, setting: FoeStrength, changed: Scenario | None = None) -> Scenario:
        """The fight as it is tuned to that setting.

        A variant is applied first, as `changed`. Otherwise the tuned numbers would hide what it does to the foes.
        """
        if changed:
            counted = self._recounted(changed, setting.more_foes)
            return counted.set(self._notched(counted, setting.notches))
        if setting not in self._under_old_rules:
            self._under_old_rules[setting] = self.at(setting, self.written)
        return self._under_old_rules[setting]

    def under(self, setting: FoeStrength, changes: Sequence[Change]) -> list[Scenario]:
        """The fight at that setting under the old rules, and then under each change.

        Most changes of the rules leave the tuned numbers as they are. They go straight on, in half the time.
        """
        counted = self.at(FoeStrength(setting.more_foes))
        notched = self._notched(counted, setting.notches)
        # New rules act on a number that a foe's entry gives, so its tuned value is the same under them all.
        entries = {join_path(path): group.entry for path, group in counted.groups()}
        fixed = {path: keys for path, keys in notched.items() if all(find(key, entries[path]) for key in keys)}
        versions = [self.at(setting)]
        for change in changes:
            if not is_of_the_rules(change):
                versions.append(self.at(setting, self.changed(change)))
                continue
            new = applied(versions[0], change)
            if fixed != notched:
                if counted.is_series and self.opposition == OWN:  # an encounter may have rules of its own
                    needed = self._notched(applied(counted, change), setting.notches) | fixed
                else:
                    needed = self._notched(counted, setting.notches, new.ruleset) | fixed
                new = new if needed == notched else new.set(needed)
            versions.append(new)
        return versions

    def with_heroes(self, heroes: Iterable[Table], setting: FoeStrength, change: Change) -> list[Scenario]:
        """The fight under a change, with each of these heroes in the place of the party's last."""
        if is_of_the_rules(change):
            _, changed = self.under(setting, [change])
            return [_with_last_hero(changed, hero) for hero in heroes]
        others = [replace(self, written=_with_last_hero(self.written, hero)) for hero in heroes]
        return [other.at(setting, other.changed(change)) for other in others]

    def harder(self, setting: FoeStrength, notches: int) -> FoeStrength:
        """A horde's notch is one more of it, since foes who fall to any blow cannot be turned down."""
        if self.opposition == HORDE:
            return FoeStrength(setting.more_foes + notches, setting.notches)
        return FoeStrength(setting.more_foes, setting.notches + notches)

    def _notched(self, scenario: Scenario, notches: int, rules: Ruleset | None = None) -> Table:
        """The changes, by path, that turn the foes up so many notches. `rules` take the place of the scenario's."""
        if not notches:
            return {}
        groups, foes = dict(scenario.groups()), []
        paths = [path for path, group in self.written.groups() if path[-2] != "party" and group.sheet.count]
        for group in map(groups.__getitem__, paths):
            sheet = rules.sheet(group.entry) if rules else group.sheet
            foes.append(Foe(group.entry, sheet.figures, sheet.count))
        changes = zip(paths, scenario.game.maker.harder(foes, notches), strict=True)
        return {join_path(path): change for path, change in changes if change}

    def _recounted(self, scenario: Scenario, more_foes: int) -> Scenario:
        if not more_foes:
            return scenario
        groups, counts = dict(scenario.groups()), {}
        for path, number in Counter(_queue(self.written, more_foes > 0)[: abs(more_foes)]).items():
            group = groups[path]
            if group.sheet.count:  # a variant may have left him out
                step = number if more_foes > 0 else -min(number, removable(group, set(), leaving=1))
                counts[join_path((*path, "count"))] = changed_count(group.sheet.entry.count, step)
        return scenario.set(counts)

    def _fit(self, setting: FoeStrength) -> float:
        figures = self.tried[setting]
        if figures not in self._fits:
            self._fits[figures] = self.danger.fit(figures)
        return self._fits[figures]

    @property
    def is_tuned(self) -> bool:
        return max(map(self._fit, self.tried)) >= 0

    @property
    def best_fit(self) -> FoeStrength:
        """The setting at which the fight fitted best, or `AS_WRITTEN` if none would do."""
        return max(self.tried, key=self._fit) if self.is_tuned else AS_WRITTEN

    @property
    def setting(self) -> FoeStrength:
        """The setting at which the fight is played."""
        return AS_WRITTEN if self.stays_as_written else self.best_fit

    @property
    def even_pair(self) -> tuple[FoeStrength, FoeStrength]:
        """A setting at which the fight is about even, and one with an edge for a side. Swinginess is read off them."""
        even, figures, edge = self.best_fit, self.tried[self.best_fit], self.written.game.maker.edge
        if self.is_tuned and not self.danger.is_close:
            even = self.harder(even, round((lead(figures) / LEAD_OF_AN_EDGE - 0.5) * edge))
        elif score(figures) <= 0.5:
            edge = -edge  # it goes to the side that is behind, so that the fight stays in doubt
        return even, FoeStrength(even.more_foes, even.notches + edge)

    @property
    def tuning_runs(self) -> int:
        """A close fight is told by even odds, which need fewer runs than the rare harms of a hard one."""
        return TUNING_RUNS // 2 if self.danger.is_close and self.opposition != OWN else TUNING_RUNS

    def _too_easy_by(self, setting: FoeStrength, seed: int) -> Search[float]:
        if setting not in self.tried:
            runner: Runner[None] = Runner(held(self.at(setting), self.plan), planning=Planning.NONE)
            yield [Lap([runner], seed, self.tuning_runs, first_fight(self.number, self.tuning_runs))]
            self.tried[setting] = runner.figures()
        return self.danger.too_easy_by(self.tried[setting])

    def _along(
        self, setting_at: Callable[[int], FoeStrength], steps: range, looks: Sequence[int], stride: int, seed: int
    ) -> Search[Bracket[int]]:
        """Search one line of settings, starting with `looks`, until the fight fits well or can fit no better."""

        def pick(so_far: Bracket[int]) -> Sequence[int]:
            if not so_far.margins:
                return looks
            best = max(self._fit(setting_at(step)) for step in so_far.margins)
            if best >= self.danger.good_fit or len(so_far.margins) >= MOST_LOOKS:
                return []
            # It is bolder each time that it falls short.
            guess = round(crossing(so_far, stride * len(so_far.margins)))
            return [min(max(guess, so_far.open[0]), so_far.open[-1])]

        return bracket(steps, lambda step: self._too_easy_by(setting_at(step), seed), pick)

    def tuning(self, seed: int) -> Search[None]:
        """Fill in `tried`.

        A horde, or a designer's own fight, is first brought near by the number of its foes. Notches alone would make a
        few weak foes very tough, and rules work otherwise against those than at a table.
        """
        maker, encounters = self.written.game.maker, self.written.encounters
        is_duel = all(head_count(side) == 1 for encounter in encounters for side in encounter.sides)
        may_recount = self.opposition in (OWN, HORDE) or (self.is_last_draw and not is_duel)
        # Foes are made up to be a match for the party, so a milder fight needs them turned down further.
        below = 0 if may_recount and not is_duel and self.opposition != HORDE else self.danger.notches_below_even(maker)
        notches = range(-maker.reach - below, maker.reach + 1)
        # Fights that are played together share their compiling, so a few looks at once cost less than one by one.
        if not may_recount:
            yield from self._along(
                partial(FoeStrength, 0), notches, [notches[0], -below, notches[-1]], maker.edge, seed
            )
            return
        if self.opposition == HORDE:
            numbers, looks = range(-HORDE_SPREAD, HORDE_SPREAD + 1), [-HORDE_SPREAD, 0, HORDE_SPREAD]
        else:
            numbers, looks = range(-len(_queue(self.written, False)), len(_queue(self.written, True)) + 1), [0]
            yield from self._too_easy_by(AS_WRITTEN, seed)
            if is_duel or self.is_tuned:
                yield from self._along(partial(FoeStrength, 0), notches, [0], maker.edge, seed)
            if self.is_tuned:
                return
        foes = sum(head_count(encounter.sides[FOES]) for encounter in encounters)
        found = yield from self._along(FoeStrength, numbers, looks, max(1, foes // FOES_FOR_A_STRIDE), seed)
        # The two numbers between which the fight would fit, or the one that came nearest.
        nearest = [number for number in (found.short, found.past) if number is not None]
        for number in sorted(nearest, key=lambda number: abs(found.margins[number])):
            if not self.is_tuned:
                yield from self._along(partial(FoeStrength, number), notches, [0], maker.edge, seed)

    def tuning_under(self, plan: Plan, seed: int) -> Search[None]:
        """Take up a plan. If the fight then no longer fits, it is tuned again by any means, and holds that plan."""
        if plan.changes == self.plan.changes:
            return
        setting, self.plan, self.tried = self.best_fit, plan, {}
        yield from self._too_easy_by(setting, seed)
        if not self.is_tuned:
            self.is_last_draw = True
            yield from self.tuning(seed)


def by_opposition(fights: Sequence[TunedFight]) -> list[TunedFight]:
    """An order that is quick to play in. Fights sent together share a batch, and like ones waste less of it."""
    return sorted(fights, key=lambda fight: fight.opposition)
