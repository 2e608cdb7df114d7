"""The fights of a playtest: made up or the designer's own, each tuned until it is close."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import NormalDist

from yarps_sim.engine.simulate import simulate_all
from yarps_sim.games.maker import DUEL, Foe
from yarps_sim.questions.whole_game import fight_seed, score
from yarps_sim.results.figures import Figures
from yarps_sim.running.work import Work, other_dice, seconds_for
from yarps_sim.running.workers import Job
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.log_odds import rarest

OWN = "your scenarios"
PARTY_SIZES = (3, 4)
TUNING_RUNS, MOST_LOOKS, MOST_DRAWS = 512, 8, 12
CLOSE, CLOSE_ENOUGH = 0.38, 0.25  # the share of the fights that each side must win: to stop tuning, and to be kept


def lead(figures: Figures) -> float:
    """How far the party is ahead, in standard deviations of its luck.

    An extra foe takes about as much from a large lead as from a small one, which is not true of wins.
    """
    least = min(rarest(figures.runs), 0.5)
    return NormalDist().inv_cdf(min(max(score(figures), least), 1 - least))


@dataclass
class Fight:
    written: Scenario
    opposition: str
    points: int | None  # of each hero
    roles: dict[str, float]  # each one's share of the party
    seed: int
    tried: dict[int, Figures] = field(default_factory=dict)  # by the notches that the foes were turned up

    def at(self, notches: int, changed: Scenario | None = None) -> Scenario:
        """The fight with its foes turned up by so many notches.

        A variant is applied first, as `changed`. Otherwise the tuned numbers would hide what it does to the foes.
        """
        scenario = changed or self.written
        if not notches:
            return scenario
        groups = dict(scenario.groups())
        paths = [path for path, group in self.written.groups() if path[0] != "party" and group.sheet.count]
        foes = [Foe(groups[path].entry, groups[path].sheet.figures, groups[path].sheet.count) for path in paths]
        changes = zip(paths, scenario.game.maker.harder(foes, notches), strict=True)
        return scenario.set({join_path(path): own for path, own in changes if own})

    def _underdog(self, notches: int) -> float:
        return min(self.tried[notches].measure(side).value for side in ("party", "foes"))

    @property
    def notches(self) -> int:
        """Those at which it was closest."""
        return max(self.tried, key=self._underdog)

    @property
    def is_close(self) -> bool:
        return self._underdog(self.notches) >= CLOSE_ENOUGH

    def next_try(self) -> int | None:
        """None when the fight is close, or can be no closer."""
        if not self.tried:
            return 0
        if self._underdog(self.notches) >= CLOSE or len(self.tried) >= MOST_LOOKS:
            return None
        maker, leads = self.written.game.maker, {notches: lead(own) for notches, own in self.tried.items()}
        reach = maker.reach if self.opposition == OWN else maker.made_up_reach
        low = max((notches for notches in leads if leads[notches] > 0), default=-reach - 1)
        high = min((notches for notches in leads if leads[notches] <= 0), default=reach + 1)
        if high - low < 2:
            return None
        if low in leads and high in leads:
            guess = low + (high - low) * leads[low] / (leads[low] - leads[high])
        else:
            last = low if low in leads else high
            guess = last + leads[last] * maker.edge * len(leads)  # bolder each time that it falls short
        return min(max(round(guess), low + 1), high - 1)


def tune(work: Work, fights: Sequence[Fight]) -> None:
    """All at once, so that the workers have enough to do. The dice are not those that are reported."""
    while tries := [(fight, notches) for fight in fights if (notches := fight.next_try()) is not None]:
        plans = [(fight.at(notches).plan, other_dice(fight.seed)) for fight, notches in tries]
        jobs = [Job(simulate_all, (plan, seed, TUNING_RUNS), seconds_for([plan], TUNING_RUNS)) for plan, seed in plans]
        played = list(work.map(jobs, sum(job.seconds for job in jobs), "Tuning"))
        for (fight, notches), (tallies, runs) in zip(tries, played, strict=True):
            fight.tried[notches] = Figures(tallies[0], runs, {})


def draw(work: Work, rules: Ruleset, number: int, attempt: int = 0) -> Fight:
    """The numbers go through every opposition, leading role and power level. The rest is left to chance.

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
    party = {
        f"{role.capitalize()} {place}": maker.hero(role, points, rules.rules, dice)
        for place, role in enumerate(roles, 1)
    }
    foes = maker.foes(opposition, size, points, rules.rules, dice)
    title = f"Fight {number + 1} ({opposition}, {points} points, led by the {roles[0]})"
    scenario = work.load({"system": rules.game.name, "title": title, "party": party, "foes": foes})
    shares = {role: count / size for role, count in Counter(roles).items()}
    return Fight(scenario, opposition, points, shares, fight_seed(work, number))


def made_up(work: Work, rules: Ruleset, count: int) -> list[Fight]:
    """One that cannot be made close is drawn again, and in the end left out."""
    close: dict[int, Fight] = {}
    for attempt in range(MOST_DRAWS):
        drawn = {number: draw(work, rules, number, attempt) for number in range(count) if number not in close}
        tune(work, list(drawn.values()))
        close |= {number: fight for number, fight in drawn.items() if fight.is_close}
    return [close[number] for number in sorted(close)]
