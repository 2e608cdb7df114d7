"""`builds`: the best that a budget can buy, against each other or against given foes."""

import itertools
import math
from collections.abc import Mapping
from typing import Unpack, overload

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.builds.change import play_both_ways
from yarps_sim.questions.builds.change_result import ChangedBuilds
from yarps_sim.questions.builds.result import Builds
from yarps_sim.questions.builds.search import matchup_for, search_builds
from yarps_sim.questions.shared.command_line import Command, Option
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.variants import Variants, applied, named_variants
from yarps_sim.questions.shared.whole_game import Keep, check_all_set_counts, check_game, read_kept
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.paths import read_values, split_path
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source

MOST_KITS = 6  # so that each has two finalists


def _read_kits(keep: Keep, gear: Table) -> dict[str, Table]:
    """Every combination of the gear that is kept, by its label, such as "axe, chain"."""
    kept, choices = read_kept(keep, gear), {}
    with at("keep"):
        for key in gear:
            given = get(kept, key)
            if isinstance(given, list | tuple) or (isinstance(given, str) and "," in given):
                choices[find(key, kept) or key] = list({fold(str(one)): one for one in read_values(given)}.values())
        if math.prod(map(len, choices.values())) > MOST_KITS:
            raise InputError(f"at most {MOST_KITS} combinations of gear can be compared at once.")
    combinations = list(itertools.product(*choices.values()))
    return {
        ", ".join(map(str, values)) if len(combinations) > 1 else "": merge(
            kept, dict(zip(choices, values, strict=True))
        )
        for values in combinations
    }


def _read_budget(budget: int | None, rules: Ruleset) -> int:
    with at("budget"):
        if budget is None and not hasattr(rules.rules, "budget"):
            raise InputError(f"{rules.game.title} has no usual budget. Give one, as in --budget 60.")
        return read_whole(rules.rules.budget if budget is None else budget, 0, limits.POOL)


def _check_only_rules(name: str, keys: list[str]) -> None:
    for key in keys:
        if fold(key) not in ("rules", "traits", "title", "description"):
            raise InputError(
                f"{name} changes `{key}`, but between builds only rules and traits count. Try --against.",
                hint="A rule's path starts with `rules.`.",
            )


def _changed(base: Scenario, variants: Variants, has_foes: bool) -> tuple[str, Scenario]:
    """The variant's name, and the scenario under it."""
    named = list(itertools.islice(named_variants(variants), 2))
    if len(named) != 1:
        raise InputError('give one variant. For several changes together, write "name: PATH=VALUE; PATH=VALUE".')
    name, change = named[0]
    if not has_foes and isinstance(change, Mapping):
        _check_only_rules(name, [split_path(path)[0] for path in change])
    changed = applied(base, change)
    check_game(changed, base.game)
    if not has_foes:
        before = base.to_dict()
        _check_only_rules(name, [key for key, value in changed.to_dict().items() if value != before.get(key)])
    return name, changed


@overload
def builds(
    system: str,
    budget: int | None = None,
    *,
    variants: None = None,
    against: Source | None = None,
    for_: str | None = None,
    keep: Keep = None,
    refunds: bool = False,
    **options: Unpack[Options],
) -> Builds: ...
@overload
def builds(
    system: str,
    budget: int | None = None,
    *,
    variants: Variants,
    against: Source | None = None,
    for_: str | None = None,
    keep: Keep = None,
    refunds: bool = False,
    **options: Unpack[Options],
) -> ChangedBuilds: ...
@options_help()
def builds(
    system: str,
    budget: int | None = None,
    *,
    variants: Variants | None = None,
    against: Source | None = None,
    for_: str | None = None,
    keep: Keep = None,
    refunds: bool = False,
    **options: Unpack[Options],
) -> Builds | ChangedBuilds:
    """Find the best characters that a budget can buy.

    Args:
        system: The game, such as "yarps" or "eldritch".
        budget: The points to spend. The default is the game's usual budget, if it has one.
        variants: One change, as for `compare`. The search is then made under the old rules and the new.
        against: A scenario whose foes the builds fight. By default, they fight each other.
        for_: The party member of `against` whose place the build takes. By default, it fights alone.
        keep: Gear or other keys that every build has, as in {"weapon": "spear"}. Several pieces of gear, as in
            {"weapon": ["axe", "spear"]}, are compared.
        refunds: Let low attributes refund points, where the game has that.

    Returns:
        A search whose `ranked` finalists each have a `build`, `score` and `tier`. It also has `not_worth_buying`, and
        rock-paper-scissors `cycles`. With a variant, it has the two searches as `before` and `after`, and `moves`,
        each with a leading `build` and its `change`.

    Example:
        >>> import yarps_sim as ys
        >>> found = ys.builds("yarps", 10, keep={"weapon": "spear"})
        >>> found.ranked[0].build.points <= 10
        True
    """
    game = game_called(system)
    with Work(**options) as work:
        scenario = work.load(against) if against is not None else None
        if scenario:
            check_game(scenario, game)
            scenario.check_not_in_progress("a build would take the place of a hero")
            (scenario,) = planned(work, [scenario])
        if for_ and not scenario:
            raise InputError("--for needs a scenario, given with --against.")
        base, kits = scenario or work.load({"system": game.name}), _read_kits(keep, game.gear)
        if not scenario:
            check_all_set_counts(work, (), "Between builds only rules and traits count. Try --against.")

        def search(version: Scenario) -> Builds:
            points = _read_budget(budget, version.ruleset)
            return search_builds(work, version.ruleset, points, kits, version if scenario else None, for_, refunds)

        if variants is None:
            return search(base)
        name, changed = _changed(base, variants, scenario is not None)
        changed = changed.following(base.plan) if scenario else changed
        before, after = search(base), search(changed)
        old, new = (matchup_for(one.ruleset, one if scenario else None, for_) for one in (base, changed))
        return play_both_ways(work, name, before, after, old, new)


COMMAND = Command(
    {
        "against": Option("Fight its foes, not each other.", "SCENARIO"),
        "for_": Option("In this party member's place, not alone.", "PATH"),
        "keep": Option(
            "Fix gear or another key. Several kinds of gear, as in KEY=axe,spear, are compared.", "KEY=VALUE"
        ),
    }
)
