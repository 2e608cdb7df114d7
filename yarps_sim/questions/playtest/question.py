"""`playtest`: what a change does to the whole game, over many fights."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.games.api.game import game_called
from yarps_sim.questions.playtest.effects import effects
from yarps_sim.questions.playtest.result import Playtest
from yarps_sim.questions.shared.many_fights.danger import read_danger
from yarps_sim.questions.shared.many_fights.fights import (
    TunedFight,
    as_sources,
    draw,
    read_count,
    supplied,
    with_made_up,
)
from yarps_sim.questions.shared.many_fights.versions import Extra, play
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.variants import NamedChanges, Variants, applied, read_variants
from yarps_sim.questions.shared.whole_game import check_maker, runs_for_each
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Source

RUNS = 2000
MOST_VARIANTS = 50
MOST_TRIALS = 10_000  # of a variant in a fight; all are kept in memory


def _try_variants(
    work: Work, rules: Ruleset, own_fights: Sequence[TunedFight], count: int, variants: NamedChanges
) -> None:
    """Refuse a bad variant before the slow tuning. Two made-up fights reveal a path that only some fights have."""
    samples = [draw(work, rules, number) for number in range(min(count, 2))]
    for fight in (*samples, *own_fights):
        for name, change in variants:
            try:
                applied(fight.written, change)
            except InputError as error:
                if isinstance(change, Mapping) and not all(str(path).startswith("rules") for path in change):
                    error.syntax = f"{name!r} must suit every fight, as paths under rules, party.* and foes.* do."
                raise


@options_help(SIMULATION_ONLY)
def playtest(
    system: str,
    variants: Variants,
    scenarios: Source | Sequence[Source] | None = None,
    fights: int | None = None,
    danger: str = "close",
    **options: Unpack[Options],
) -> Playtest:
    """Measure what each variant does to the whole game, over many fights.

    `runs` is for each fight.

    Args:
        system: The game, such as "yarps" or "eldritch".
        variants: The changes to try, by name, as in {"mobs": {"rules.outnumbering": True}}, or as a list. A change is a
            dict of values by path, a file, or "PATH=VALUE".
        scenarios: Scenarios of your own to play as well. Each is first tuned, as the made-up ones are.
        fights: How many fights to make up. The default is the game's. With 0, only your scenarios are played.
        danger: What each fight is tuned to be under the old rules: "moderate", "hard" or "close".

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
    sources = as_sources(scenarios)
    count = read_count(fights, game_called(system).maker.fights, len(sources))
    if (count + len(sources)) * len(named) > MOST_TRIALS:
        raise InputError(
            f"the fights times the variants are limited to {MOST_TRIALS:,}. Give fewer of either.", "fights"
        )
    with Work(**options) as work:
        runs, rules = runs_for_each(work, RUNS), work.ruleset(system)
        wanted = read_danger(danger, rules.rules.danger)
        if count:
            check_maker(rules.game)
        own_fights = supplied(work, rules, sources, wanted)
        _try_variants(work, rules, own_fights, count, named)
        tuned = with_made_up(work, rules, count, wanted, own_fights)
        extra = Extra.SWINGINESS | Extra.WORTH | Extra.WARNINGS | Extra.AS_WRITTEN
        outcomes = play(work, tuned, [change for _, change in named], runs, extra)
    return Playtest(rules, effects(outcomes, [name for name, _ in named]), outcomes, count, wanted, runs, work.seed)
