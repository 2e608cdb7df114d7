"""The fights: made up or the designer's own, each tuned until it is as dangerous as was asked."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY
from yarps_sim.engine.tally import Tally
from yarps_sim.games.api.maker import DAY, DUEL
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.shared.many_fights.danger import EVEN, Danger
from yarps_sim.questions.shared.many_fights.memory import recalled
from yarps_sim.questions.shared.many_fights.tuned_fight import (
    OWN,
    FoeStrength,
    TunedFight,
    as_a_day,
    by_opposition,
)
from yarps_sim.questions.shared.whole_game import check_game
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Search, together
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.plans.choices import choices_of_the_plan, every_choice
from yarps_sim.scenarios.plans.plan import Plan, plan_of
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source

PARTY_SIZES = (3, 4)
MOST_DRAWS = 12
DRAWS = (range(1), range(1, 3), range(3, 7), range(7, MOST_DRAWS + 1))  # that are tuned at once, in turn
ENOUGH_DRAWS, RARE_FIT = 20, 0.1  # for giving up on duels
FEWEST_FIGHTS, MOST_FIGHTS = 10, 2000  # that are made up
MOST_SCENARIOS = 100
SEED_FOR_OWN = 1  # the designer's scenarios are tuned alike under every seed, or the ± would not cover the tuning


def _plan(work: Work, fights: Sequence[TunedFight], seed: int) -> None:
    """Have each party find its plan for the fight as it was tuned. Planning at every step would take far longer."""
    plans = [scenario.plan for scenario in planned(work, [fight.at(fight.setting) for fight in fights])]
    run(work, together(fight.tuning_under(plan, seed) for fight, plan in zip(fights, plans, strict=True)), "Tuning")


def tune(work: Work, fights: Sequence[TunedFight]) -> None:
    """Tune the designer's fights, all together. Tuning uses other dice than the answer."""
    for fight, scenario in zip(fights, planned(work, [fight.written for fight in fights]), strict=True):
        fight.plan = scenario.plan
    run(work, together(fight.tuning(other_dice(SEED_FOR_OWN)) for fight in fights), "Tuning")
    _plan(work, fights, other_dice(SEED_FOR_OWN))


def _oppositions(rules: Ruleset, danger: Danger) -> list[str]:
    return [name for name in rules.game.maker.oppositions if name != DUEL or danger.suits_duels] or [DUEL]


def draw(work: Work, rules: Ruleset, number: int, attempt: int = 0, danger: Danger = EVEN) -> TunedFight:
    """Make up a fight. Successive numbers cycle through the oppositions, leading roles and power levels.

    Each opposition starts at another role, and the seed says where. So a few fights do not favour the first roles.
    """
    maker, dice, oppositions = rules.game.maker, Random(f"{work.seed} {number} {attempt}"), _oppositions(rules, danger)
    rest, kind = divmod(number, len(oppositions))
    cycle, turn = divmod(rest, len(maker.roles))
    start = Random(work.seed)
    leader = (start.randrange(len(maker.roles)) + turn + kind) % len(maker.roles)
    level = (start.randrange(len(maker.budgets)) + cycle + leader + kind) % len(maker.budgets)
    opposition, points = oppositions[kind], maker.budgets[level]
    # Days can share a batch only if their parties are of one size.
    size = {DUEL: 1, DAY: max(PARTY_SIZES)}.get(opposition) or dice.choice(PARTY_SIZES)
    alike = dice.randint(min(2, size), size)
    roles = [list(maker.roles)[leader]] * alike + dice.choices(list(maker.roles), k=size - alike)
    party = {f"Hero {place}": maker.hero(role, points, rules.rules, dice) for place, role in enumerate(roles, 1)}
    title = f"Fight {number + 1} ({opposition}, {points} points, led by the {roles[0]})"
    whole = {"system": rules.game.name, "title": title, "party": party}
    if opposition == DAY:
        fights = maker.day(size, points, rules.rules, dice)
        scenario = work.load(as_a_day({name: whole | {"foes": foes} for name, foes in fights.items()}))
    else:
        scenario = work.load(whole | {"foes": maker.foes(opposition, size, points, rules.rules, dice)})
    shares = {role: count / size for role, count in Counter(roles).items()}
    return TunedFight(scenario, opposition, points, shares, number, danger, is_last_draw=attempt == MOST_DRAWS)


def _draws(work: Work, rules: Ruleset, first: TunedFight) -> Search[list[TunedFight]]:
    """A fight's draws, up to the first that can be tuned. In the last of all, the number of foes may change too."""
    drawn: list[TunedFight] = []
    for attempts in DRAWS:
        some = [draw(work, rules, first.number, attempt, first.danger) if attempt else first for attempt in attempts]
        yield from together(fight.tuning(other_dice(work.seed)) for fight in some)
        for fight in some:
            drawn.append(fight)
            if fight.is_tuned:
                return drawn
    return drawn


def _tuned_draws(work: Work, rules: Ruleset, count: int, danger: Danger) -> dict[tuple[int, int], TunedFight]:
    """Each fight that could be tuned, by its number and its draw.

    If duels hardly ever fit they are left out, since the few that did are not typical.
    """
    firsts = by_opposition([draw(work, rules, number, 0, danger) for number in range(count)])
    draws = run(work, together(_draws(work, rules, first) for first in firsts), "Tuning")
    duels = [fight.is_tuned for drawn in draws for fight in drawn if fight.opposition == DUEL]
    if len(duels) >= ENOUGH_DRAWS and sum(duels) < RARE_FIT * len(duels):
        draws = [drawn for drawn in draws if drawn[0].opposition != DUEL]
    _plan(work, [fight for *_, fight in draws if fight.is_tuned], other_dice(work.seed))
    return {(fight.number, len(misfits)): fight for *misfits, fight in draws if fight.is_tuned}


def _plan_with(scenario: Scenario, changes: Table) -> Plan:
    """The plan that has these changes, which are all that is remembered of it."""
    if not changes:
        return Plan()
    chosen = every_choice(scenario.set(changes), PARTY, {})
    return plan_of(scenario, choices_of_the_plan(scenario), {seat: choice.value for seat, choice in chosen.items()})


def made_up(work: Work, rules: Ruleset, count: int, danger: Danger = EVEN) -> list[TunedFight]:
    """So many fights, less any that could not be tuned. Their tuning is remembered, since no variant bears on it."""
    if not count:
        return []
    at_hand: dict[tuple[int, int], TunedFight] = {}

    def tuning() -> list[object]:
        at_hand.update(sorted(_tuned_draws(work, rules, count, danger).items()))
        return [
            [*key, one.plan.changes, one.setting, list(one.tried[one.setting].tally.items())]
            for key, one in at_hand.items()
        ]

    old_rules, for_all = work.whole_game(rules.game.name)
    about = ["tuning", old_rules.to_dict(), for_all, count, danger.name]
    fights = []
    for number, attempt, changes, setting, counts in recalled(work, rules, about, tuning):
        fight = at_hand.get((number, attempt)) or draw(work, rules, number, attempt, danger)
        tally = Tally((tuple(key), total) for key, total in counts)
        fight.tried = {FoeStrength(*setting): Figures(tally, fight.tuning_runs, rules.rules.danger)}
        fight.plan = _plan_with(fight.written, changes)
        fights.append(fight)
    return fights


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
        fight.written.check_not_in_progress("a whole game is judged on fights whose foes can be tuned")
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
