"""`playtest`: whether the game's roles are fair, and what a change does to the whole game, over many fights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.games.api.game import game_called
from yarps_sim.questions.playtest.effects import effects
from yarps_sim.questions.playtest.result import Playtest
from yarps_sim.questions.shared.command_line import Command, Positional
from yarps_sim.questions.shared.many_fights.danger import read_danger
from yarps_sim.questions.shared.many_fights.fights import as_sources, draw, read_count, supplied, with_made_up
from yarps_sim.questions.shared.many_fights.means import dice_share
from yarps_sim.questions.shared.many_fights.measures import GAIN
from yarps_sim.questions.shared.many_fights.retuning import add_retuned_rounds
from yarps_sim.questions.shared.many_fights.roles import HEROES, try_roles
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN, TunedFight
from yarps_sim.questions.shared.many_fights.versions import Extra, Outcome, play
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.variants import Change, NamedChanges, Variants, read_variants
from yarps_sim.questions.shared.whole_game import check_maker, runs_for_each
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Source

FIRST_RUNS, RUNS = 300, 2000  # of a made-up fight; and of the designer's own, or where the dice matter
MOSTLY_DICE = 1 / 2  # of a figure's variance, past which more runs are worth their time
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
                fight.changed(change)
            except InputError as error:
                if isinstance(change, Mapping) and not all(str(path).startswith("rules") for path in change):
                    error.syntax = f"{name!r} must suit every fight, as paths under rules, party.* and foes.* do."
                raise


def _with_further_runs(work: Work, outcomes: list[Outcome], changes: Sequence[Change], runs: int) -> list[Outcome]:
    """Most of an error lies in the choice of made-up fights. Only a variant of which that is not so gets more runs."""
    in_doubt = [
        variant
        for variant in range(len(changes))
        if any(dice_share(outcomes, variant, name) > MOSTLY_DICE for name in (GAIN, "rounds"))
    ]
    if not in_doubt:
        return outcomes
    fights = [outcome.fight for outcome in outcomes]
    again = play(work, fights, [changes[variant] for variant in in_doubt], runs, Extra.NOTHING)
    better = []
    for outcome, further in zip(outcomes, again, strict=True):
        new = list(outcome.new)
        for variant, played in zip(in_doubt, further.new, strict=True):
            if played is not further.old:
                new[variant] = replace(
                    new[variant], difference=played.difference, fired=played.fired, differs=played.differs
                )
        better.append(replace(outcome, new=new, most_runs=runs))
    return better


def _outcomes(work: Work, fights: Sequence[TunedFight], changes: Sequence[Change], runs: int) -> list[Outcome]:
    extra = Extra.AS_WRITTEN | (Extra.SWINGINESS | Extra.WORTH | Extra.WARNINGS if changes else Extra.NOTHING)
    made_up = [fight for fight in fights if fight.opposition != OWN]
    outcomes = play(work, made_up, changes, runs if work.runs else FIRST_RUNS, extra)
    if outcomes and not work.runs:
        outcomes = _with_further_runs(work, outcomes, changes, runs)
    outcomes += play(work, fights[len(made_up) :], changes, runs, extra)
    add_retuned_rounds(work, outcomes, changes)
    return outcomes


@options_help(SIMULATION_ONLY)
def playtest(
    system: str,
    variants: Variants | None = None,
    scenarios: Source | Sequence[Source] | None = None,
    fights: int | None = None,
    danger: str = "close",
    **options: Unpack[Options],
) -> Playtest:
    """Measure what each variant does to the whole game, over many fights. With none, say whether the roles are fair.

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
        `difference` by measure. `ranked` has the largest gain or loss first. `roles` has each role's `gain` at each
        number of `points` under the old rules, and `role_gap` the largest gap between two.

    Example:
        >>> import yarps_sim as ys
        >>> test = ys.playtest("yarps", {"mobs": {"rules.outnumbering": True}}, "bandits", fights=0, runs=200)
        >>> test.variants[0].name
        'mobs'
    """
    named = [] if variants is None else read_variants(variants, MOST_VARIANTS)
    sources = as_sources(scenarios)
    count = read_count(fights, game_called(system).maker.fights, len(sources))
    if not (named or count):
        raise InputError("the roles are tried in made-up fights. Ask for some, or give a --variant.", "fights")
    if (count + len(sources)) * len(named) > MOST_TRIALS:
        raise InputError(
            f"the fights times the variants are limited to {MOST_TRIALS:,}. Give fewer of either.", "fights"
        )
    with Work(**options) as work:
        runs, rules = runs_for_each(work, RUNS), work.whole_game(system).rules.ruleset
        wanted = read_danger(danger, rules.rules.danger)
        if count:
            check_maker(rules.game)
        own_fights = supplied(work, rules, sources, wanted)
        _try_variants(work, rules, own_fights, count, named)
        tuned = with_made_up(work, rules, count, wanted, own_fights)
        changes = [change for _, change in named]
        outcomes = _outcomes(work, tuned, changes, runs)
        # A change in a gap is known more closely than the gap, since the old rules and the new have the same heroes.
        old_roles, new_roles = try_roles(work, outcomes, changes, 1 if changes else HEROES)
    found = effects(outcomes, [name for name, _ in named], old_roles, new_roles)
    return Playtest(rules, found, outcomes, old_roles, count, wanted, work.seed)


COMMAND = Command({"scenarios": Positional("Scenarios of your own, to play as well.")})
