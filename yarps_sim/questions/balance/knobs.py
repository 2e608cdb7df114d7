"""Knobs: the rule numbers that may change, and how large each change is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold, get
from yarps_sim.games.api.game import Game
from yarps_sim.questions.shared.many_fights.tuned_fight import is_of_the_rules
from yarps_sim.questions.shared.path_words import path_in_words, setting_in_words
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import read_values, split_path, split_setting
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.phrases import capitalised, listed

KnobRanges = Mapping[str, Any] | Sequence[str] | str
MOST_KNOBS, MOST_VALUES = 20, 100  # the values of all knobs together


@dataclass(frozen=True, eq=False)
class KnobTurn:
    """One knob at one value other than its present one."""

    path: str
    value: Any
    present: Any  # None where the rules do not give one, as for a setting of a house rule that is off
    size: float  # as a share of the knob's farthest value, and below 0 where it is turned down
    game: Game[Any, Any] | None = None  # for its words

    @property
    def name(self) -> str:
        return path_in_words(self.path, self.game)

    @property
    def label(self) -> str:
        return setting_in_words(self.path, self.value, self.game)

    @property
    def words(self) -> str:
        if self.present is None or isinstance(self.value, bool):
            return self.label
        # A formula that builds on the present one shows what it was.
        is_plain = not isinstance(self.present, str) or self.present not in str(self.value)
        return f"{self.label} (not {written(self.present)})" if is_plain else self.label


@dataclass(frozen=True)
class Knob:
    path: str
    values: list[Any]
    turns: list[KnobTurn]

    @property
    def name(self) -> str:
        return self.turns[0].name

    @property
    def ends(self) -> list[KnobTurn]:
        """The farthest turn down and the farthest up. If all go one way, the first of the values and the last."""
        ordered = sorted(self.turns, key=lambda turn: turn.size)
        return list(dict.fromkeys((ordered[0], ordered[-1])))


Turns = tuple[KnobTurn, ...]  # of different knobs, in the order of the knobs


def changes_of(turns: Iterable[KnobTurn]) -> Table:
    return {turn.path: turn.value for turn in turns}


def in_words(turns: Turns) -> str:
    return capitalised(listed([turn.words for turn in turns], len(turns)))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_present(value: object, present: object) -> bool:
    if _is_number(value) and _is_number(present):
        return value == present
    return value is False if present is None else fold(written(value)) == fold(written(present))


def _present(path: str, rules: Ruleset) -> Any:
    value: Any = {"rules": merge(rules.defaults, rules.table)}
    for part in split_path(path):
        value = get(value, part) if isinstance(value, dict) else None
    return value


def _knob(path: str, given: Sequence[Any], rules: Ruleset) -> Knob:
    values, present = list({written(value): value for value in given}.values()), _present(path, rules)
    if all(map(_is_number, [*values, present])):
        distances = [value - present for value in values]
    else:  # by their places in the list
        here = next((place for place, value in enumerate(values) if _is_present(value, present)), -1)
        distances = [place - here for place in range(len(values))]
    farthest = max(map(abs, distances))
    if not farthest:
        raise InputError("this is its present value. Give some others to try.")
    pairs = zip(values, distances, strict=True)
    turns = [KnobTurn(path, value, present, distance / farthest, rules.game) for value, distance in pairs if distance]
    return Knob(path, values, turns)


def _given(vary: KnobRanges) -> list[tuple[str, Any]]:
    pairs = list(vary.items()) if isinstance(vary, Mapping) else [split_setting(str(text)) for text in as_list(vary)]
    if len(pairs) > MOST_KNOBS:
        raise InputError(f"give at most {MOST_KNOBS} knobs.")
    paths = [tuple(map(fold, split_path(path))) for path, _ in pairs]
    for number, ((path, _), parts) in enumerate(zip(pairs, paths, strict=True)):
        if not is_of_the_rules({path: None}) or len(parts) < 2 or "*" in parts:
            raise InputError("a knob is one rule, so its path starts with `rules.` or `traits.` and has no *.", path)
        if any(parts[: len(other)] == other[: len(parts)] for other in paths[:number]):
            raise InputError("this rule is varied twice. Give all its values in one list.", path)
    return pairs


def read_knobs(vary: KnobRanges | None, rules: Ruleset, for_roles: bool = False) -> list[Knob]:
    """The knobs that were given, or else the game's own."""
    usual = rules.game.knobs(rules.rules) | (rules.game.maker.knobs(rules.rules) if for_roles else {})
    pairs = _given(vary) if vary else [(f"rules.{path}", values) for path, values in usual.items()]
    if not pairs:
        raise InputError(f"{rules.game.title} has no list of knobs. Give some, as in --vary rules.NAME=1..4.")
    knobs = []
    for path, values in pairs:
        with at(path):
            knobs.append(_knob(path, read_values(values), rules))
        if sum(len(knob.values) for knob in knobs) > MOST_VALUES:
            raise InputError(f"the knobs are limited to {MOST_VALUES} values in all. Use larger steps.")
    return knobs
