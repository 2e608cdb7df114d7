"""The fights of a playtest: made up or the designer's own, each tuned until it is close."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from yarps_sim.base import limits
from yarps_sim.combat.plan import FOES
from yarps_sim.games.api.maker import DUEL, Foe
from yarps_sim.questions.shared.head_counts import changed_count, names_in_conditions, removable
from yarps_sim.questions.shared.whole_game import first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import Group, head_count
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.log_odds import rarest

OWN = "your scenarios"
PARTY_SIZES = (3, 4)
TUNING_RUNS, MOST_LOOKS, MOST_DRAWS = 512, 8, 12
MOST_ADDED = 50  # foes, to one encounter
FOES_FOR_A_STRIDE = 6  # adding one foe for every six cuts the party's lead by about one standard deviation
CLOSE, CLOSE_ENOUGH = 0.38, 0.25  # the share of the fights that each side must win: to stop tuning, and to be kept


def lead(figures: Figures) -> float:
    """How far the party is ahead, in standard deviations of its luck.

    An extra foe takes about as much from a large lead as from a small one, which is not true of wins.
    """
    least = min(rarest(figures.runs), 0.5)
    return NormalDist().inv_cdf(min(max(score(figures), least), 1 - least))


class Setting(NamedTuple):
    """How far a fight has been tuned."""

    more_foes: int = 0  # fewer, below 0
    notches: int = 0  # by which the foes are turned up


AS_WRITTEN = Setting()


def _rank_and_file(scenario: Scenario, encounter: Encounter) -> list[tuple[Parts, Group]]:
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
    """Interpolate the step at which the party's lead is 0. None if no step is left to try."""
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


@dataclass
class TunedFight:
    written: Scenario
    opposition: str
    points: int | None  # of each hero
    roles: dict[str, float]  # each one's share of the party
    number: int  # among the fights of the playtest
    tried: dict[Setting, Figures] = field(default_factory=dict)
    is_last_draw: bool = False  # of a made-up fight that no earlier draw could make close

    def at(self, setting: Setting, changed: Scenario | None = None) -> Scenario:
        """The fight as it is tuned to that setting.

        A variant is applied first, as `changed`. Otherwise the tuned numbers would hide what it does to the foes.
        """
        scenario = changed or self.written
        if setting.more_foes:
            scenario = self._recounted(scenario, setting.more_foes)
        if not setting.notches:
            return scenario
        groups = dict(scenario.groups())
        paths = [path for path, group in self.written.groups() if path[-2] != "party" and group.sheet.count]
        foes = [Foe(groups[path].entry, groups[path].sheet.figures, groups[path].sheet.count) for path in paths]
        changes = zip(paths, scenario.game.maker.harder(foes, setting.notches), strict=True)
        return scenario.set({join_path(path): change for path, change in changes if change})

    def _recounted(self, scenario: Scenario, more_foes: int) -> Scenario:
        groups, counts = dict(scenario.groups()), {}
        for path, number in Counter(_queue(self.written, more_foes > 0)[: abs(more_foes)]).items():
            group = groups[path]
            if group.sheet.count:  # a variant may have left him out
                step = number if more_foes > 0 else -min(number, removable(group, set(), leaving=1))
                counts[join_path((*path, "count"))] = changed_count(group.sheet.entry.count, step)
        return scenario.set(counts)

    def _underdog(self, setting: Setting) -> float:
        return min(self.tried[setting].measure(side).value for side in ("party", "foes"))

    @property
    def is_close(self) -> bool:
        return max(map(self._underdog, self.tried)) >= CLOSE_ENOUGH

    @property
    def setting(self) -> Setting:
        """The setting at which the fight was closest, or `AS_WRITTEN` if none made it close."""
        return max(self.tried, key=self._underdog) if self.is_close else AS_WRITTEN

    def _search(
        self, setting_at: Callable[[int], Setting], least: int, most: int, stride: int
    ) -> Iterator[list[Setting]]:
        """Search along one line of settings, until the fight is close or can be no closer."""
        line = {step: setting_at(step) for step in range(least, most + 1)}
        step: int | None = 0
        while step is not None:
            if line[step] not in self.tried:
                yield [line[step]]
            known = {step: setting for step, setting in line.items() if setting in self.tried}
            if max(map(self._underdog, known.values())) >= CLOSE:
                return
            step = _next_step({step: lead(self.tried[setting]) for step, setting in known.items()}, least, most, stride)

    def tries(self) -> Iterator[list[Setting]]:
        """The settings to try. Each list must be in `tried` before the next is asked for.

        A designer's own fight is first brought near by the number of its foes. Notches alone would make a few weak
        foes very tough, and rules work otherwise against those than at a table.
        """
        maker = self.written.game.maker
        is_duel = all(head_count(side) == 1 for encounter in self.written.encounters for side in encounter.sides)
        may_recount = self.opposition == OWN or (self.is_last_draw and not is_duel)
        # Fights that are played together share their compiling, so a few looks at once cost less than one by one.
        yield [AS_WRITTEN] if may_recount else [Setting(0, -maker.reach), AS_WRITTEN, Setting(0, maker.reach)]
        if not may_recount or is_duel or self.is_close:
            yield from self._search(partial(Setting, 0), -maker.reach, maker.reach, maker.edge)
        if not may_recount or self.is_close:
            return
        fewer, more = (len(_queue(self.written, more)) for more in (False, True))
        foes = sum(head_count(encounter.sides[FOES]) for encounter in self.written.encounters)
        yield from self._search(Setting, -fewer, more, max(1, foes // FOES_FOR_A_STRIDE))
        # The two numbers between which the fight is even, or the one that came nearest.
        leads = {setting.more_foes: lead(figures) for setting, figures in self.tried.items() if not setting.notches}
        nearest = sorted(number for number in leads if leads[number] > 0)[-1:]
        nearest += sorted(number for number in leads if leads[number] <= 0)[:1]
        for number in sorted(nearest, key=lambda number: abs(leads[number])):
            if not self.is_close:
                yield from self._search(partial(Setting, number), -maker.reach, maker.reach, maker.edge)


def tune(work: Work, fights: Sequence[TunedFight]) -> None:
    """Tune all the fights together, to keep the workers busy. Tuning uses other dice than the answer."""
    searches = [(fight, fight.tries()) for fight in fights]
    seed = other_dice(work.seed)
    while tries := [(fight, setting) for fight, search in searches for setting in next(search, [])]:
        samples = [
            Sample(fight.at(setting).plan, seed, first_fight(fight.number, TUNING_RUNS), TUNING_RUNS)
            for fight, setting in tries
        ]
        sample_all(work, [[one] for one in samples], TUNING_RUNS, solve_within=0, doing="Tuning")
        for (fight, setting), one in zip(tries, samples, strict=True):
            fight.tried[setting] = one.figures()


def draw(work: Work, rules: Ruleset, number: int, attempt: int = 0) -> TunedFight:
    """Make up a fight. Successive numbers cycle through the oppositions, leading roles and power levels.

    Each opposition starts at another role, and the seed says where. So a few fights do not favour the first roles.
    """
    maker, dice = rules.game.maker, Random(f"{work.seed} {number} {attempt}")
    rest, kind = divmod(number, len(maker.oppositions))
    cycle, turn = divmod(rest, len(maker.roles))
    start = Random(work.seed)
    leader = (start.randrange(len(maker.roles)) + turn + kind) % len(maker.roles)
    level = (start.randrange(len(maker.budgets)) + cycle + leader + kind) % len(maker.budgets)
    opposition, points = maker.oppositions[kind], maker.budgets[level]
    size = 1 if opposition == DUEL else dice.choice(PARTY_SIZES)
    alike = dice.randint(min(2, size), size)
    roles = [list(maker.roles)[leader]] * alike + dice.choices(list(maker.roles), k=size - alike)
    party = {f"Hero {place}": maker.hero(role, points, rules.rules, dice) for place, role in enumerate(roles, 1)}
    foes = maker.foes(opposition, size, points, rules.rules, dice)
    title = f"Fight {number + 1} ({opposition}, {points} points, led by the {roles[0]})"
    scenario = work.load({"system": rules.game.name, "title": title, "party": party, "foes": foes})
    shares = {role: count / size for role, count in Counter(roles).items()}
    return TunedFight(scenario, opposition, points, shares, number, is_last_draw=attempt == MOST_DRAWS)


def made_up(work: Work, rules: Ruleset, count: int) -> list[TunedFight]:
    """One that cannot be made close is drawn again. In its last draw the number of foes may change too."""
    close: dict[int, TunedFight] = {}
    for attempts in (range(1), range(1, 3), range(3, MOST_DRAWS), range(MOST_DRAWS, MOST_DRAWS + 1)):
        numbers = [number for number in range(count) if number not in close]
        drawn = [draw(work, rules, number, attempt) for number in numbers for attempt in attempts]
        tune(work, drawn)
        close |= {fight.number: fight for fight in reversed(drawn) if fight.is_close}
    return [close[number] for number in sorted(close)]
