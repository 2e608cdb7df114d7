"""`prices`: a table of prices under which points predict who wins."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random
from typing import Unpack

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table
from yarps_sim.games.api.maker import Ability, entry_with
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.builds.search import search_builds
from yarps_sim.questions.prices.fit import Fit, Matchups, Scoring, whole_prices
from yarps_sim.questions.prices.matchups import KINDS, Kit, idle_abilities, play_matchups
from yarps_sim.questions.prices.result import AT_LEAST, BOOK, FITTED, GIVEN, Explained, GivenStep, Priced, Prices
from yarps_sim.questions.shared.command_line import FIXED_KEYS, Command, Option, answer_and_save, output_file
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.whole_game import Keep, check_all_set_counts, check_maker, read_kept, runs_for_each
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.paths import nested, read_values
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.estimates import Z95
from yarps_sim.stats.log_odds import around

MATCHUPS, FEWEST_MATCHUPS, MOST_MATCHUPS = 2500, 300, 50_000
RUNS, BUILDS_RUNS, BUILDS_SCREENED = 1000, 4000, 500
MOST_BUDGETS, LARGEST_BUDGET = 6, 1000


def _steps(lists: Iterable[Sequence[int]]) -> Floats:
    """What each step adds, from each ability's list of prices."""
    return np.array([after - before for totals in lists for before, after in pairwise([0, *totals])], float)


def _priced(abilities: Sequence[Ability], fit: Fit, dice: Random) -> Iterator[Priced]:
    """The steps that every build was given keep the book's price: at their worth, no budget would buy them."""
    resampled = fit.resampled(dice)
    spans = pairwise(accumulate((len(ability.steps) for ability in abilities), initial=0))  # of their columns
    for ability, (first, stop) in zip(abilities, spans, strict=True):
        given, paid, start = ability.given, ability.price(ability.given), first + ability.given
        steps, seen = fit.steps[start:stop], fit.seen[start:stop]
        bounds = np.logical_or.accumulate(fit.bounded[start:stop])  # a price includes the steps before it
        bases = np.select([~seen, bounds], [BOOK, AT_LEAST], FITTED).tolist()
        errors = resampled[:, start:stop].cumsum(axis=1).std(axis=0)
        fitted = [
            around(paid + float(total), Z95 * float(error)) if basis == FITTED else None
            for total, error, basis in zip(steps.cumsum(), errors, bases, strict=True)
        ]
        whole = ability.prices
        if seen.any():
            whole[given:] = [paid + price for price in whole_prices(steps)]
        worth = None
        if given and fit.seen[first]:
            figure = around(float(fit.steps[first]), Z95 * float(resampled[:, first].std()))
            worth = GivenStep(f"{ability.name} {ability.steps[0].name}", paid, figure, bool(fit.bounded[first]))
        yield Priced(ability, whole, [GIVEN] * given + bases, [None] * given + fitted, worth)


def _explained(
    fit: Fit, unseen: Matchups, priced: Sequence[Priced], budgets: Sequence[int], dice: Random
) -> Iterator[Explained]:
    """The variance explained by the book's prices and by the rounded new ones, overall and for each kind of matchup."""
    tables = [Scoring(fit, steps, dice) for steps in (fit.book, _steps(ability.prices for ability in priced))]
    kinds, places = np.divmod(unseen.settings, len(budgets))
    parts = {"all": kinds >= 0, **{kind: kinds == i for i, kind in enumerate(KINDS)}}
    if len(budgets) > 1:
        parts |= {f"{budget} points": places == i for i, budget in enumerate(budgets)}
    for name, rows in parts.items():
        if rows.any():
            part = unseen.take(rows)
            book, fitted = (table.explained(part) for table in tables)
            yield Explained(name, int(rows.sum()), int(part.one_sided.sum()), book, fitted)


def _rules_file(rules: Ruleset, priced: Sequence[Priced]) -> Table:
    table: Table = {}
    for fitted in priced:
        if fitted.is_fitted:
            for place in (fitted.ability.priced_at, *fitted.ability.also_priced_at):
                table = merge(table, nested({}, place, [*fitted.ability.unbought, *fitted.prices]))
    return {"system": rules.game.name, "rules": table}


def _kit(rules: Ruleset, entry: Table) -> Kit:
    with at("keep"):
        return Kit(entry, rules.game.maker.abilities(entry, rules.rules))


def _kits(rules: Ruleset, kept: Table) -> list[Kit]:
    game = rules.game
    merged = (merge(game.gear | kit, kept) for kit in game.maker.kits(rules.rules))
    entries = {repr(entry): entry for entry in merged}
    return [_kit(rules, entry) for entry in entries.values()]


def _abilities_of(kits: Sequence[Kit]) -> list[Ability]:
    """Each ability once. It is essential if it is so with any gear."""
    every = [ability for kit in kits for ability in kit.abilities]
    essential = {ability.name: ability for ability in every if ability.essential}
    return list(({ability.name: ability for ability in every} | essential).values())


def _read_budgets(given: object, usual: Sequence[int]) -> list[int]:
    with at("budgets"):
        budgets = sorted(
            {read_whole(budget, 1, LARGEST_BUDGET) for budget in read_values(usual if given is None else given)}
        )
        if len(budgets) > MOST_BUDGETS:
            raise InputError(f"give at most {MOST_BUDGETS}.")
    return budgets


@options_help(SIMULATION_ONLY)
def prices(
    system: str,
    budgets: int | str | Sequence[int] | None = None,
    *,
    keep: Keep = None,
    matchups: int = MATCHUPS,
    **options: Unpack[Options],
) -> Prices:
    """Fit a table of prices under which the gap in points predicts who wins.

    `runs` is for each matchup.

    Args:
        system: The game, such as "yarps" or "eldritch".
        budgets: The points that the made-up builds have, as one number or several. The default is the game's.
        keep: Gear or other keys that every build has, as in {"weapon": "spear"}.
        matchups: How many pairs of made-up builds to fit on and test with.

    Returns:
        Prices with the fitted `abilities`, the share of the variance that is `explained`, and `rules` to pass to
        another question. `save(file)` writes them as a rules file.

    Example:
        >>> import yarps_sim as ys
        >>> fitted = ys.prices("yarps", 10, matchups=300, runs=100)
        >>> fitted.save("prices.toml")
    """
    with at("matchups"):
        count = read_whole(matchups, FEWEST_MATCHUPS, MOST_MATCHUPS)
    with Work(**options) as work:
        runs, rules = runs_for_each(work, RUNS), work.ruleset(system)
        check_maker(rules.game)
        check_all_set_counts(work, (), "Between builds only rules and traits count.")
        points, kits = _read_budgets(budgets, rules.game.maker.budgets), _kits(rules, read_kept(keep, {}))
        usual = _kit(rules, read_kept(keep, rules.game.gear))
        kept = entry_with(usual.entry, usual.abilities, usual.essentials)
        with work.sampling(BUILDS_RUNS):  # first, since it refuses what cannot be kept
            before = search_builds(work, rules, points[0], {"": kept}, most_screened=BUILDS_SCREENED)
        idle = idle_abilities(work, rules, kits, points[0])
        kits = [
            replace(kit, abilities=[ability for ability in kit.abilities if ability.name not in idle]) for kit in kits
        ]
        abilities = _abilities_of(kits)
        if not abilities:
            raise InputError("nothing that these builds can buy changes a fight, so there is nothing to price.")
        seen, unseen, bought = play_matchups(work, rules, kits, abilities, points, count, runs)
        with work.progress("Fitting the prices"):
            dice = Random(work.seed)
            fit = Fit(seen, _steps(ability.prices for ability in abilities), bought, len(KINDS) * len(points))
            priced = list(_priced(abilities, fit, dice))
            found = list(_explained(fit, unseen, priced, points, dice))
        table = _rules_file(rules, priced)
        repriced = work.load({"system": rules.game.name}).overlay(table).ruleset
        with work.sampling(BUILDS_RUNS):
            after = search_builds(work, repriced, points[0], {"": kept}, most_screened=BUILDS_SCREENED)
    best_now = repriced.sheet(before.ranked[0].build.entry).points
    return Prices(rules, priced, idle, found, table, before, after, best_now, points, count, runs, work.seed)


COMMAND = Command(
    {
        "output": output_file("Save them as a rules file."),
        "budgets": Option("Points that the builds have, as in 20,40.", "N,N", str),
        "keep": FIXED_KEYS,
    },
    run=answer_and_save,
)
