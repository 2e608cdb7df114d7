"""`rate`: a number for each creature that a GM can add up, and a budget for each party."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import as_list
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.rate.accuracy import read_column, score_column
from yarps_sim.questions.rate.fit import RatingScale, first_guess, fitted
from yarps_sim.questions.rate.mixes import HIGHEST, LOWEST, Bout, draw_mixes, play_mixes
from yarps_sim.questions.rate.notes import notes_on
from yarps_sim.questions.rate.packs import Alone, play_alone
from yarps_sim.questions.rate.parties import MOST_PARTIES, Party, offered_by, read_parties
from yarps_sim.questions.rate.result import Rating, Ratings
from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command, Option
from yarps_sim.questions.shared.creatures.candidates import OWN_FOES
from yarps_sim.questions.shared.creatures.packs import COUNTS
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.whole_game import check_all_set_counts
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, together
from yarps_sim.sampling.work import Options, Work, looks
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import listed

FEWEST_MIXES, MIXES_A_CREATURE, MOST_MIXES = 140, 4, 5000  # to test on, for each party. The fit has half as many
RUNS, FIRST_LOOK, GROWTH = 4000, 1000, 4  # of a mix that is tested on
RUNS_TO_FIT, FEWEST_TO_FIT = 500, 100
BEYOND = 1.1  # how many times further than the budgets the fit's mixes reach
WHAT_COUNTS = (
    "Creatures are rated in plain fights, where only the party, the rules and their own rows count. "
    "To change one, name its roster in the scenario, and set bestiary.NAME.KEY. "
    "For foes who gang up, set rules.foes_target=sensible."
)


def _read_scenarios(work: Work, given: Source | Sequence[Source]) -> list[Scenario]:
    sources = as_list(given)
    if not 0 < len(sources) <= MOST_PARTIES:
        raise InputError(f"give from 1 to {MOST_PARTIES} scenarios, each with a party.")
    scenarios = list(map(work.load, sources))
    if len({scenario.game for scenario in scenarios}) > 1:
        raise InputError("these scenarios are for different games. Rate each game on its own.")
    return scenarios


def _check_has_scale(party: Party, alone: Sequence[Alone]) -> None:
    """A party's budgets would be guesses, unless some fights overwhelm it and some do not."""
    if not party.creatures:
        reasons = [f"{name} ({reason})" for name, reason in party.unrated.items()]
        raise InputError(f"no creature can be rated against {party.name}: {listed(reasons, 4)}.")
    labels = {bout.result.danger for one in alone if one.party is party for bout in one.bouts}
    if "overwhelming" not in labels:
        problem = f"no creature overwhelms {party.name}, even {COUNTS[-1]} at a time, so ratings have no scale."
        raise InputError(problem, hint="Add a stronger creature.")
    if labels == {"overwhelming"}:
        problem = f"every creature overwhelms {party.name}, even alone, so ratings have no scale."
        raise InputError(problem, hint="Add a weaker creature.")


def _to_fit(work: Work, race: Race, scale: RatingScale, count: int) -> Iterator[Bout]:
    chance = Random(race.seed)
    for party, budgets in scale.budgets.items():
        span = budgets[0] / budgets[-1] / BEYOND, BEYOND  # a fight that is far from every budget tells nothing
        mixes = draw_mixes(party, scale.shares(party), span, count, chance, for_the_fit=True)
        yield from run(work, play_mixes(race, party, mixes), "Fitting ratings")


def _to_test(work: Work, runs: int, scale: RatingScale, count: int) -> Iterator[Bout]:
    race, chance = Race.reporting(work, looks(runs, GROWTH, FIRST_LOOK)), Random(work.seed)
    for party in scale.budgets:
        mixes = draw_mixes(party, scale.shares(party), (LOWEST, HIGHEST), count, chance, for_the_fit=False)
        yield from run(work, play_mixes(race, party, mixes), "Testing ratings")


@options_help(SIMULATION_ONLY)
def rate(
    scenario: Source | Sequence[Source],
    column: str | None = None,
    mixes: int | None = None,
    **options: Unpack[Options],
) -> Ratings:
    """Give each creature a rating that can be added up, and each party the totals at which a fight gets harder.

    The creatures are those of the scenarios' rosters, or of the game's bundled bestiary if they have none. The scale
    is such that 100 is overwhelming for the first party. The sum is then tested on mixes that the fit never saw, each
    played up to `runs` times.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`; or a list of them.
            Each gives a party and its rules, and needs no foes.
        column: The heading of a roster's own ratings, to score on the same mixes.
        mixes: How many mixes to test on, for each party. By default 4 for each creature, and at least 140. With 0
            it is much quicker, and rates each creature only among its own kind.

    Returns:
        `ratings`, each with a `name`, a `rating` that may be None, and a `note`; `budgets`; and `accuracy`, with
        `same_label` and `within_one`.

    Example:
        >>> import yarps_sim as ys
        >>> ys.rate("yarps-party", mixes=0, runs=200).budgets[0]["overwhelming"]
        100
    """
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("ratings are found by simulation, with no exact form and no precision. Give --runs.")
        with at("mixes"):
            count = None if mixes is None else read_whole(mixes, 0 if column is None else 1, MOST_MIXES)
        scenarios = _read_scenarios(work, scenario)
        offer = offered_by(scenarios)
        check_all_set_counts(work, ("party", "bestiary", *(["foes"] if offer.source == OWN_FOES else [])), WHAT_COUNTS)
        numbers = None if column is None else read_column(offer, column)
        if count is None:
            count = max(FEWEST_MIXES, MIXES_A_CREATURE * len(offer.entries))
        parties, runs = read_parties(scenarios, offer), work.runs or RUNS
        fitting, alone = Race.choosing(work, [min(max(runs, FEWEST_TO_FIT), RUNS_TO_FIT)]), list[Alone]()
        for party in parties:
            searches = [play_alone(fitting, party, name) for name in party.creatures]
            alone += filter(None, run(work, together(searches), "Rating creatures"))
            _check_has_scale(party, alone)
        guess, seen = first_guess(alone), [bout for one in alone for bout in one.bouts]
        seen += _to_fit(work, fitting, fitted(guess, seen), count // 2)
        unrounded = fitted(guess, seen)
        scale = unrounded.rounded()
        unseen = list(_to_test(work, runs, scale, count))
    notes = notes_on(list(offer.entries), parties, scale, [*seen, *unseen], unrounded.too_slight())
    ratings = [Rating(name, scale.ratings.get(name), note) for name, note in notes.items()]
    scored = score_column(*numbers, scale.ratings, unseen) if numbers else None
    return Ratings(parties, offer.source, ratings, scale, unseen, count * len(parties), scored, runs, work.seed)


COMMAND = Command(
    {
        "scenario": SEVERAL_SCENARIOS,
        "column": Option("Score this column of the roster on the same mixes.", "NAME"),
        "mixes": Option("How many mixes to test the sum on, for each party.", "N"),
    }
)
