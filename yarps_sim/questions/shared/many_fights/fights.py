"""The fights: made up or the designer's own, each tuned until it is as dangerous as was asked."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, NamedTuple

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.shape import FOES
from yarps_sim.games.api.maker import DUEL, Foe
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.shared.head_counts import changed_count, names_in_conditions, removable
from yarps_sim.questions.shared.many_fights.danger import EVEN, LEAD_OF_AN_EDGE, Danger, lead
from yarps_sim.questions.shared.variants import Change, applied
from yarps_sim.questions.shared.whole_game import check_game, first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry, head_count
from yarps_sim.scenarios.paths import Parts, join_path, split_path
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source

OWN = "your scenarios"
PARTY_SIZES = (3, 4)
TUNING_RUNS, MOST_LOOKS, MOST_DRAWS = 512, 8, 12
ENOUGH_DRAWS, RARE_FIT = 20, 0.1  # for giving up on duels
MOST_ADDED = 50  # foes, to one encounter
FOES_FOR_A_STRIDE = 6  # adding one foe for every six cuts the party's lead by about one standard deviation
FEWEST_FIGHTS, MOST_FIGHTS = 10, 2000  # that are made up
MOST_SCENARIOS = 100
SEED_FOR_OWN = 1  # the designer's scenarios are tuned alike under every seed, or the ± would not cover the tuning


class FoeStrength(NamedTuple):
    """How far a fight has been tuned."""

    more_foes: int = 0  # fewer, below 0
    notches: int = 0  # by which the foes are turned up

    def harder(self, notches: int) -> "FoeStrength":
        return FoeStrength(self.more_foes, self.notches + notches)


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
        groups, named = _rank_and_file(scenario, encounter), names_in_conditions(encounter, scenario.ruleset)
        room = limits.COMBATANTS - sum(group.sheet.count for side in encounter.sides for group in side)
        here = [
            ((number + 0.5) / group.sheet.count, path)
            for path, group in groups
            for number in range(MOST_ADDED if more else removable(group, named, leaving=1))
        ]
        # Half of the room is left for the foes that a variant adds.
        turns += sorted(here)[: min(MOST_ADDED, room // 2)] if more else here
    return [path for _, path in sorted(turns)]


def _next_step(leads: dict[int, float], least: int, most: int, stride: int) -> int | None:
    """Interpolate the step at which the fight is too easy by 0. None if no step is left to try."""
    low = max((step for step in leads if leads[step] > 0), default=least - 1)
    high = min((step for step in leads if leads[step] <= 0), default=most + 1)
    if high - low < 2 or len(leads) >= MOST_LOOKS:
        return None
    if low in leads and high in leads:
        guess = low + (high - low) * leads[low] / (leads[low] - leads[high])
    else:
        last = low if low in leads else high
        guess = last + leads[last] * stride * len(leads)  # bolder each time that it falls short
    return min(max(round(guess), low + 1), high - 1)


def is_of_the_rules(change: Change) -> bool:
    """Whether a change leaves every combatant's entry as it is."""
    return isinstance(change, Mapping) and all(fold(split_path(path)[0]) in ("rules", "traits") for path in change)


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
    _fits: dict[FoeStrength, float] = field(default_factory=dict, repr=False)

    def at(self, setting: FoeStrength, changed: Scenario | None = None) -> Scenario:
        """The fight as it is tuned to that setting.

        A variant is applied first, as `changed`. Otherwise the tuned numbers would hide what it does to the foes.
        """
        scenario = changed or self.written
        if setting.more_foes:
            scenario = self._recounted(scenario, setting.more_foes)
        return scenario.set(self._notched(scenario, setting.notches))

    def under(self, setting: FoeStrength, changes: Sequence[Change]) -> list[Scenario]:
        """The fight at that setting under the old rules, and then under each change.

        Most changes of the rules leave the tuned numbers as they are. They go straight on, in half the time.
        """
        counted = self.at(FoeStrength(setting.more_foes))
        notched = self._notched(counted, setting.notches)
        # New rules act on a number that a foe's entry gives, so its tuned value is the same under them all.
        entries = {join_path(path): group.entry for path, group in counted.groups()}
        fixed = {path: keys for path, keys in notched.items() if all(find(key, entries[path]) for key in keys)}
        versions = [counted.set(notched)]
        for change in changes:
            if not is_of_the_rules(change):
                versions.append(self.at(setting, applied(self.written, change)))
                continue
            new = applied(versions[0], change)
            if fixed != notched:
                if counted.is_series:  # an encounter may have rules of its own
                    needed = self._notched(applied(counted, change), setting.notches) | fixed
                else:
                    needed = self._notched(counted, setting.notches, new.ruleset) | fixed
                new = new if needed == notched else new.set(needed)
            versions.append(new)
        return versions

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
        groups, counts = dict(scenario.groups()), {}
        for path, number in Counter(_queue(self.written, more_foes > 0)[: abs(more_foes)]).items():
            group = groups[path]
            if group.sheet.count:  # a variant may have left him out
                step = number if more_foes > 0 else -min(number, removable(group, set(), leaving=1))
                counts[join_path((*path, "count"))] = changed_count(group.sheet.entry.count, step)
        return scenario.set(counts)

    def _fit(self, setting: FoeStrength) -> float:
        if setting not in self._fits:
            self._fits[setting] = self.danger.fit(self.tried[setting])
        return self._fits[setting]

    @property
    def is_tuned(self) -> bool:
        return max(map(self._fit, self.tried)) >= 0

    @property
    def _best_fit(self) -> FoeStrength:
        """The setting at which the fight fitted best, or `AS_WRITTEN` if none would do."""
        return max(self.tried, key=self._fit) if self.is_tuned else AS_WRITTEN

    @property
    def setting(self) -> FoeStrength:
        """The setting at which the fight is played."""
        return AS_WRITTEN if self.stays_as_written else self._best_fit

    @property
    def even_pair(self) -> tuple[FoeStrength, FoeStrength]:
        """A setting at which the fight is about even, and one with an edge for a side. Swinginess is read off them."""
        setting, maker = self._best_fit, self.written.game.maker
        if self.danger.is_close or not self.is_tuned:
            # The edge goes to the side that is behind, so that the fight stays in doubt.
            edge = maker.edge * (1 if score(self.tried[setting]) > 0.5 else -1)
            return setting, setting.harder(edge)
        even = setting.harder(round((lead(self.tried[setting]) / LEAD_OF_AN_EDGE - 0.5) * maker.edge))
        return even, even.harder(maker.edge)

    def _search(
        self, setting_at: Callable[[int], FoeStrength], least: int, most: int, stride: int
    ) -> Iterator[list[FoeStrength]]:
        """Search along one line of settings, until the fight fits well or can fit no better."""
        line = {step: setting_at(step) for step in range(least, most + 1)}
        step: int | None = 0
        while step is not None:
            if line[step] not in self.tried:
                yield [line[step]]
            known = {step: setting for step, setting in line.items() if setting in self.tried}
            if max(map(self._fit, known.values())) >= self.danger.good_fit:
                return
            leads = {step: self.danger.too_easy_by(self.tried[setting]) for step, setting in known.items()}
            step = _next_step(leads, least, most, stride)

    def tries(self) -> Iterator[list[FoeStrength]]:
        """The settings to try. Each list must be in `tried` before the next is asked for.

        A designer's own fight is first brought near by the number of its foes. Notches alone would make a few weak
        foes very tough, and rules work otherwise against those than at a table.
        """
        maker = self.written.game.maker
        is_duel = all(head_count(side) == 1 for encounter in self.written.encounters for side in encounter.sides)
        may_recount = self.opposition == OWN or (self.is_last_draw and not is_duel)
        # Foes are made up to be a match for the party, so a milder fight needs them turned down further.
        below = 0 if may_recount and not is_duel else self.danger.notches_below_even(maker)
        notches = -maker.reach - below, maker.reach, maker.edge
        # Fights that are played together share their compiling, so a few looks at once cost less than one by one.
        looks = [0] if may_recount else dict.fromkeys([-maker.reach - below, -below, 0, maker.reach])
        yield [FoeStrength(0, look) for look in looks]
        if not may_recount or is_duel or self.is_tuned:
            yield from self._search(partial(FoeStrength, 0), *notches)
        if not may_recount or self.is_tuned:
            return
        fewer, more = (len(_queue(self.written, more)) for more in (False, True))
        foes = sum(head_count(encounter.sides[FOES]) for encounter in self.written.encounters)
        yield from self._search(FoeStrength, -fewer, more, max(1, foes // FOES_FOR_A_STRIDE))
        # The two numbers between which the fight would fit, or the one that came nearest.
        leads = {
            one.more_foes: self.danger.too_easy_by(figures) for one, figures in self.tried.items() if not one.notches
        }
        nearest = sorted(number for number in leads if leads[number] > 0)[-1:]
        nearest += sorted(number for number in leads if leads[number] <= 0)[:1]
        for number in sorted(nearest, key=lambda number: abs(leads[number])):
            if not self.is_tuned:
                yield from self._search(partial(FoeStrength, number), *notches)


def by_opposition(fights: Sequence[TunedFight]) -> list[TunedFight]:
    """An order that is quick to play in. Fights sent together share a batch, and like ones waste less of it."""
    return sorted(fights, key=lambda fight: fight.opposition)


def tune(work: Work, fights: Sequence[TunedFight]) -> None:
    """Tune all the fights together, to keep the workers busy. Tuning uses other dice than the answer."""
    searches = [(fight, fight.tries()) for fight in by_opposition(fights)]
    seeds = {fight.number: other_dice(SEED_FOR_OWN if fight.opposition == OWN else work.seed) for fight in fights}
    while tries := [(fight, setting) for fight, search in searches for setting in next(search, [])]:
        samples = [
            Sample(fight.at(setting).schedule, seeds[fight.number], first_fight(fight.number, TUNING_RUNS), TUNING_RUNS)
            for fight, setting in tries
        ]
        sample_all(work, [[one] for one in samples], TUNING_RUNS, solve_within=0, doing="Tuning")
        for (fight, setting), one in zip(tries, samples, strict=True):
            fight.tried[setting] = one.figures()


def draw(work: Work, rules: Ruleset, number: int, attempt: int = 0, danger: Danger = EVEN) -> TunedFight:
    """Make up a fight. Successive numbers cycle through the oppositions, leading roles and power levels.

    Each opposition starts at another role, and the seed says where. So a few fights do not favour the first roles.
    """
    maker, dice = rules.game.maker, Random(f"{work.seed} {number} {attempt}")
    oppositions = [name for name in maker.oppositions if name != DUEL or danger.suits_duels] or [DUEL]
    rest, kind = divmod(number, len(oppositions))
    cycle, turn = divmod(rest, len(maker.roles))
    start = Random(work.seed)
    leader = (start.randrange(len(maker.roles)) + turn + kind) % len(maker.roles)
    level = (start.randrange(len(maker.budgets)) + cycle + leader + kind) % len(maker.budgets)
    opposition, points = oppositions[kind], maker.budgets[level]
    size = 1 if opposition == DUEL else dice.choice(PARTY_SIZES)
    alike = dice.randint(min(2, size), size)
    roles = [list(maker.roles)[leader]] * alike + dice.choices(list(maker.roles), k=size - alike)
    party = {f"Hero {place}": maker.hero(role, points, rules.rules, dice) for place, role in enumerate(roles, 1)}
    foes = maker.foes(opposition, size, points, rules.rules, dice)
    title = f"Fight {number + 1} ({opposition}, {points} points, led by the {roles[0]})"
    scenario = work.load({"system": rules.game.name, "title": title, "party": party, "foes": foes})
    shares = {role: count / size for role, count in Counter(roles).items()}
    return TunedFight(scenario, opposition, points, shares, number, danger, is_last_draw=attempt == MOST_DRAWS)


def made_up(work: Work, rules: Ruleset, count: int, danger: Danger = EVEN) -> list[TunedFight]:
    """One that cannot be tuned is drawn again. In its last draw the number of foes may change too.

    Duels have no such last resort. If they hardly ever fit they are left out, since the few that did are not typical.
    """
    tuned: dict[int, TunedFight] = {}
    duels: list[bool] = []  # whether each that was drawn could be tuned
    numbers = list(range(count))
    for attempts in (range(1), range(1, 3), range(3, MOST_DRAWS), range(MOST_DRAWS, MOST_DRAWS + 1)):
        drawn = [draw(work, rules, number, attempt, danger) for number in numbers for attempt in attempts]
        tune(work, drawn)
        tuned |= {fight.number: fight for fight in reversed(drawn) if fight.is_tuned}
        duels += [fight.is_tuned for fight in drawn if fight.opposition == DUEL]
        if len(duels) >= ENOUGH_DRAWS and sum(duels) < RARE_FIT * len(duels):
            tuned = {number: fight for number, fight in tuned.items() if fight.opposition != DUEL}
            drawn = [fight for fight in drawn if fight.opposition != DUEL]
        numbers = sorted({fight.number for fight in drawn} - tuned.keys())
    return [tuned[number] for number in sorted(tuned)]


def as_sources(scenarios: Source | Sequence[Source] | None) -> list[Source]:
    sources: list[Any] = list(scenarios) if isinstance(scenarios, list | tuple) else [scenarios] if scenarios else []
    if len(sources) > MOST_SCENARIOS:
        raise InputError(f"this is limited to {MOST_SCENARIOS} scenarios of your own.")
    return sources


def read_count(fights: object, usual: int, scenarios: int) -> int:
    """How many fights to make up."""
    with at("fights"):
        count = read_whole(usual if fights is None else fights, 0, MOST_FIGHTS)
        if count < FEWEST_FIGHTS and not (count == 0 and scenarios):
            raise InputError(f"this needs {FEWEST_FIGHTS} or more, or 0 with scenarios of your own.")
    return count


def supplied(work: Work, rules: Ruleset, sources: Sequence[Source], danger: Danger) -> list[TunedFight]:
    """The designer's own fights, not yet tuned."""
    fights = [TunedFight(work.load(one), OWN, None, {}, MOST_FIGHTS + i, danger) for i, one in enumerate(sources)]
    for fight in fights:
        check_game(fight.written, rules.game)
    return fights


def with_made_up(
    work: Work, rules: Ruleset, count: int, danger: Danger, own_fights: list[TunedFight]
) -> list[TunedFight]:
    """That many made-up fights, and then the designer's, all tuned."""
    with work.progress("Tuning the fights"):
        tune(work, [fight for fight in own_fights if not fight.tried])
        fights = [*made_up(work, rules, count, danger), *own_fights]
    if not fights:
        raise InputError(
            f"no fight could be made {danger.name} under these rules, so no change could show. "
            "Give scenarios of your own."
        )
    return fights
