"""What the questions about a whole game share: `playtest`, `prices` and `builds`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.combat.shape import Schedule
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.validation import read_whole
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import plain_fight
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import nested, read_settings, split_path
from yarps_sim.scenarios.ruleset import EARLIER, Ruleset
from yarps_sim.scenarios.scenario import Scenario

FEWEST_RUNS, MOST_RUNS = 100, 10_000_000  # of each fight
Keep = Mapping[str, Any] | Sequence[str] | str | None


def check_maker(game: Game[Any, Any]) -> None:
    if not game.maker.budgets:
        raise InputError(f"{game.title} does not say how to make up its characters, which this question needs.")


def check_game(scenario: Scenario, game: Game[Any, Any]) -> None:
    if scenario.game is not game:
        raise InputError(f"{scenario.title} is not a scenario of {game.title}.")


def check_all_set_counts(work: Work, keys: Sequence[str], why: str) -> None:
    """Refuse a `set`, or a rules file's change to a whole side, that the question would pass over.

    Rules and traits always count, and here `keys` do too.
    """
    for path in work.options.get("set") or ():
        if fold(split_path(path)[0]) not in ("system", "title", "description", "rules", "traits", *keys):
            raise InputError(f"{path} would change nothing. {why}", "set")
    for side in work.for_all():
        if side not in keys:
            raise InputError(f"{side}.* would change nothing. {why}", "rules")


def runs_for_each(work: Work, usual: int) -> int:
    if work.exact or work.precision:
        raise InputError(
            "this question samples its fights, so it has no exact answer and takes no precision. Give --runs."
        )
    with at("runs"):
        return read_whole(work.runs or usual, FEWEST_RUNS, MOST_RUNS)


def read_kept(keep: Keep, gear: Table) -> Table:
    """The entry that every build starts from."""
    if not isinstance(keep, Mapping):
        texts = as_list(keep)
        with at("keep"):
            keep = read_settings([str(text) for text in texts if text is not None])
    for path, value in keep.items():
        gear = merge(gear, nested({}, split_path(path), value))
    return gear


def first_fight(number: int, runs: int) -> int:
    """Where the runs of one of many fights start. Each has dice of its own, or their luck would not average out."""
    return number * (runs + runs % 2)


@lru_cache(maxsize=8)
def _even_handed(rules: Ruleset) -> Ruleset:
    """The same rules, with the foes picking their targets as the party does."""
    table = merge(rules.table, {"foes_target": rules.rules.party_target, EARLIER: {rules.game.name: rules.earlier}})
    return Ruleset(rules.game, table, rules.library)


def schedule_between(rules: Ruleset, party: Mapping[str, Table], foes: Mapping[str, Table]) -> Schedule:
    """A plain fight between entries, by name. Far quicker to make than a whole scenario.

    Both sides follow `party_target`, so that like sides are an even match.
    """
    heroes, other = (
        [GroupEntry(name, entry, rules.sheet(entry)) for name, entry in side.items()] for side in (party, foes)
    )
    return (compile_encounter(plain_fight(heroes, other, _even_handed(rules)), False),)


def score(figures: Figures) -> float:
    """The party's wins, and half of the unresolved."""
    return figures.measure("party").value + figures.measure("unresolved").value / 2
