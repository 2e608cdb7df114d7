"""`playtest`: what a change does to the whole game, over many close fights."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.playtest.effects import FightUnderRules, Outcome, effects
from yarps_sim.questions.playtest.fights import OWN, TunedFight, draw, made_up, tune
from yarps_sim.questions.playtest.result import Playtest
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.variants import Change, Named, Variants, applied, new_warnings, read_variants
from yarps_sim.questions.shared.whole_game import check_game, check_maker, first_fight, runs_for_each, score
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.log_odds import averaged

FEWEST_FIGHTS, MOST_FIGHTS = 10, 2000
RUNS = 2000
MOST_VARIANTS, MOST_SCENARIOS = 50, 100
MOST_TRIALS = 10_000  # of a variant in a fight; all are kept in memory


def _changed(scenario: Scenario, name: str, change: Change) -> Scenario:
    try:
        return applied(scenario, change)
    except InputError as error:
        if isinstance(change, Mapping) and not all(str(path).startswith("rules") for path in change):
            error.syntax = f"{name!r} must suit every fight, as paths under rules, party.* and foes.* do."
        raise


def _reinforced(scenario: Scenario) -> Scenario | None:
    """The scenario with one more standard foe. None for a duel, which that would decide, and for a series."""
    foe = scenario.game.maker.standard_foe
    if not foe or scenario.is_series or head_count(scenario.party) < 2:
        return None
    name, entry = foe
    return scenario.overlay({"title": scenario.title, "foes": {f"One more {name}": entry}})


def _points(scenario: Scenario) -> list[int]:
    return [group.sheet.points for group in scenario.party]


class Versions:
    """One fight laid out for playing: close and uneven, under the old rules and under each variant."""

    def __init__(self, fight: TunedFight, variants: Named, seed: int, runs: int) -> None:
        self.fight, setting = fight, fight.setting
        self.seed, self.first = seed, first_fight(fight.number, runs)
        # The edge goes to the side that is behind, so that the fight stays in doubt.
        self.edge = fight.written.game.maker.edge * (1 if score(fight.tried[setting]) > 0.5 else -1)
        changed = [_changed(fight.written, *variant) for variant in variants]
        self.repriced = [_points(version) != _points(fight.written) for version in changed]
        self.samples: list[Sample] = []  # the first is the close fight under the old rules
        close, uneven = fight.at(setting), setting._replace(notches=setting.notches + self.edge)
        self.old = self._place(close), self._place(fight.at(uneven))
        tuned = [fight.at(setting, new) for new in changed]
        self.warnings = new_warnings(close, tuned)
        self.new = [
            (self._place(even), self._place(fight.at(uneven, new))) for even, new in zip(tuned, changed, strict=True)
        ]
        reinforced = _reinforced(close)
        self.reinforced = self._place(reinforced) if reinforced else None

    def _place(self, scenario: Scenario) -> Sample:
        self.samples.append(Sample(scenario.plan, self.seed, self.first))
        return self.samples[-1]

    def _played(self, close: Sample, uneven: Sample) -> FightUnderRules:
        names = (name for combat in close.plan for name in combat.traits)
        fired = {name: any(tally["fired", name] for tally in close.tallies) for name in names}
        found = close.differences(self.old[0])
        found["gain"] = averaged([found["party"], found["foes"].scaled(-1)])
        return FightUnderRules(close.figures(), uneven.figures(), found, fired, any(close.changes.values()))

    def outcome(self) -> Outcome:
        old = self._played(*self.old)
        new = [old if close.plan == self.old[0].plan else self._played(close, uneven) for close, uneven in self.new]
        reinforced = self.reinforced.figures() if self.reinforced else None
        return Outcome(self.fight, old, new, self.edge, reinforced, self.warnings)


def _try_variants(work: Work, rules: Ruleset, supplied: Sequence[TunedFight], count: int, variants: Named) -> None:
    """Refuse a bad variant before the slow tuning. Two made-up fights reveal a path that only some fights have."""
    samples = [draw(work, rules, number) for number in range(min(count, 2))]
    for fight in (*samples, *supplied):
        for variant in variants:
            _changed(fight.written, *variant)


def _read_count(fights: object, usual: int, scenarios: int, variants: int) -> int:
    """How many fights to make up."""
    if scenarios > MOST_SCENARIOS:
        raise InputError(f"a playtest is limited to {MOST_SCENARIOS} scenarios of your own.")
    with at("fights"):
        count = read_whole(usual if fights is None else fights, 0, MOST_FIGHTS)
        if count < FEWEST_FIGHTS and not (count == 0 and scenarios):
            raise InputError(f"a playtest needs {FEWEST_FIGHTS} or more, or 0 with scenarios of your own.")
        if (count + scenarios) * variants > MOST_TRIALS:
            raise InputError(f"the fights times the variants are limited to {MOST_TRIALS:,}. Give fewer of either.")
    return count


@options_help(SIMULATION_ONLY)
def playtest(
    system: str,
    variants: Variants,
    scenarios: Source | Sequence[Source] | None = None,
    fights: int | None = None,
    **options: Unpack[Options],
) -> Playtest:
    """Measure what each variant does to the whole game, over many close fights.

    `runs` is for each fight.

    Args:
        system: The game, such as "yarps" or "eldritch".
        variants: The changes to try, by name, as in {"mobs": {"rules.outnumbering": True}}, or as a list. A change is a
            dict of values by path, a file, or "PATH=VALUE".
        scenarios: Scenarios of your own to play as well. Each is first tuned until it is close.
        fights: How many fights to make up. The default is the game's. With 0, only your scenarios are played.

    Returns:
        A playtest with `variants`, each with its `name`, `gain` in the party's wins, `worth` in standard foes and
        `difference` by measure. `ranked` has the largest gain or loss first.

    Example:
        >>> import yarps_sim as ys
        >>> test = ys.playtest("yarps", {"mobs": {"rules.outnumbering": True}}, "bandits", fights=0, runs=200)
        >>> test.variants[0].name
        'mobs'
    """
    named = read_variants(variants, MOST_VARIANTS)
    sources: list[Any] = list(scenarios) if isinstance(scenarios, list | tuple) else [scenarios] if scenarios else []
    count = _read_count(fights, game_called(system).maker.fights, len(sources), len(named))
    with Work(**options) as work:
        runs, rules = runs_for_each(work, RUNS), work.ruleset(system)
        if count:
            check_maker(rules.game)
        supplied = [TunedFight(work.load(s), OWN, None, {}, MOST_FIGHTS + i) for i, s in enumerate(sources)]
        for fight in supplied:
            check_game(fight.written, rules.game)
        _try_variants(work, rules, supplied, count, named)
        with work.progress("Tuning the fights"):
            tune(work, supplied)
            laid_out = [Versions(fight, named, work.seed, runs) for fight in (*made_up(work, rules, count), *supplied)]
        if not laid_out:
            raise InputError(
                "no fight could be made close under these rules, so no change could show. Give scenarios of your own."
            )
        sample_all(work, [versions.samples for versions in laid_out], runs, solve_within=0)
    repriced = [any(versions.repriced[variant] for versions in laid_out) for variant in range(len(named))]
    outcomes = [versions.outcome() for versions in laid_out]
    foregone = [fight.written.title for fight in supplied if not fight.is_close]
    found = effects(outcomes, [name for name, _ in named], repriced)
    return Playtest(rules, found, outcomes, count, foregone, runs, work.seed)
