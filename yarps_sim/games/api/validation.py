"""Validating what users write: forgiving about how names are typed, strict about what they mean."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError, model_validator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.merging import FIRST_SETTING, merge
from yarps_sim.base.names import MINUS_SIGNS, Table, choose, fold, printable, unknown
from yarps_sim.dice.expression import NO_DICE, Dice, read_dice
from yarps_sim.stats.conditions import read_share

MOST_REMEMBERED = 2048
K = TypeVar("K")
V = TypeVar("V")
_EXPECTED = {"dict": "a table of keys", "model": "a table of keys", "list": "a list", "tuple": "a list"}


def as_table(value: object) -> Table:
    """A table in which no two names differ only in spelling."""
    if not isinstance(value, Mapping):
        raise InputError(f"{shown(value)} should be a table of keys.")
    seen: dict[str, str] = {}
    for key in map(str, value):
        if seen.setdefault(fold(key), key) != key:
            raise InputError(f"{shown(seen[fold(key)])} and {shown(key)} are the same name, given twice.")
    return {str(key): item for key, item in value.items()}


def known_keys(value: object, allowed: Iterable[str]) -> Table:
    """The table with its keys in their proper spelling."""
    proper = {fold(name): name for name in allowed}
    table = as_table(value)
    for key in table:
        if fold(key) not in proper:
            raise unknown("key", key, proper.values(), key)
    return {proper[fold(key)]: item for key, item in table.items()}


def last_given(value: object) -> object:
    """Where `merge` has joined a plain value and a table, give the later of the two."""
    if not (isinstance(value, dict) and FIRST_SETTING in value):
        return value
    keys = list(value)
    later = keys[keys.index(FIRST_SETTING) + 1 :]
    return {key: value[key] for key in later} if later else value[FIRST_SETTING]


class Model(BaseModel):
    """A table of keys. A table given where the default is one too is laid over that default."""

    model_config = ConfigDict(frozen=True, validate_default=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _spelled_properly(cls, value: object) -> Table:
        defaults = _defaults(cls)
        table = known_keys(value, defaults)
        for key, item in table.items():
            if isinstance(item, dict) and isinstance(defaults[key], dict):
                table[key] = merge({key: defaults[key]}, {key: item})[key]
        return table


M = TypeVar("M", bound=Model)


@cache
def _defaults(model: type[Model]) -> Table:
    return {name: field.default for name, field in model.model_fields.items()}


def validate(model: type[M], value: object) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as failure:
        error = _in_our_words(failure)
        error.stands_alone = True
        raise error from None


def _in_our_words(failure: ValidationError) -> InputError:
    first = failure.errors()[0]
    place = tuple(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        cause.path = (*place, *cause.path)
        return cause
    if first["type"] == "missing":
        return InputError(f"{place[-1]!r} is required.", *place)
    if first["type"] == "too_long":
        return InputError(f"this is limited to {first['ctx']['max_length']:,} items.", *place)
    expected = _EXPECTED.get(first["type"].partition("_")[0])
    problem = f"should be {expected}" if expected else f"is not allowed: {first['msg'].lower()}"
    return InputError(f"{shown(first['input'])} {problem}.", *place)


def remembered(known: dict[K, V], key: K, read: Callable[[], V]) -> V:
    """Cache `read()` under the key, since a sweep reads the same entries many times."""
    if (value := known.get(key)) is None:
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        value = known[key] = read()
    return value


def read_whole(value: object, low: int, high: int) -> int:
    text = str(value).strip().translate(MINUS_SIGNS) if isinstance(value, str | float) else ""
    if re.fullmatch(r"[+-]?\d{1,18}(\.0|[.,]00?)?", text):  # not 1,000 or 1.000, which may be thousands
        value = int(re.split("[.,]", text)[0])
    elif re.fullmatch(r"[+-]?\d(\.\d{1,15})?e\+?\d\d?", text, re.IGNORECASE) and float(text).is_integer():
        value = int(float(text))
    number = value.__index__() if hasattr(value, "__index__") and not isinstance(value, bool) else None
    if number is None or not low <= number <= high:
        raise InputError(f"{shown(value)} is not a whole number from {low:,} to {high:,}.")
    return int(number)


def whole(low: int, high: int) -> PlainValidator:
    return PlainValidator(lambda value: read_whole(value, low, high))


def one_of(what: str, names: Iterable[str]) -> PlainValidator:
    return PlainValidator(lambda value: choose(what, value, names))


def read_switch(value: object) -> bool:
    word = fold(str(value)) if isinstance(value, str | int) else ""
    if word not in ("true", "yes", "y", "1", "false", "no", "n", "0"):
        raise InputError(f"{shown(value)} is neither true nor false.")
    return word in ("true", "yes", "y", "1")


def read_text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{shown(value)} should be some text.", syntax="Put it in quotes.")
    return " ".join(printable(value).split())


def read_fight_dice(value: object) -> Dice:
    if isinstance(value, str) and fold(value) == "none":
        return NO_DICE
    if isinstance(value, str) and re.fullmatch(r"\s*\d+\s*-\s*\d+\s*", value.translate(MINUS_SIGNS)):
        raise InputError(f"{shown(value)} looks like a range. Write it as dice: 2 to 12 is 2D6.")
    dice = read_dice(int(value) if isinstance(value, float) and value.is_integer() else value)
    if dice.largest > limits.IN_A_FIGHT // 4:
        raise InputError(f"{shown(value)} can pass {limits.IN_A_FIGHT // 4:,}, the limit of a roll in a fight.")
    return dice


def read_rest(value: object) -> Dice:
    everything = isinstance(value, str) and fold(value) == "all"
    return read_fight_dice(2 * limits.POOL if everything else value)


def listed(read: Callable[[str], list[str]] = lambda text: [text]) -> BeforeValidator:
    """A validator that accepts one item in place of a list. `read` splits a text into items."""

    def as_list(value: object) -> object:
        if isinstance(value, str):
            return read(value)
        return [value] if isinstance(value, dict) else value

    return BeforeValidator(as_list)


def switchable(when_on: object) -> BeforeValidator:
    """A validator for a house rule: `true` stands for `when_on`, and `false` for None."""

    def switched(value: object) -> object:
        if isinstance(value, bool):
            return when_on if value else None
        return value

    return BeforeValidator(switched)


Switch = Annotated[bool, PlainValidator(read_switch)]
Text = Annotated[str, PlainValidator(read_text)]
Share = Annotated[float, PlainValidator(read_share)]
FightDice = Annotated[Dice, PlainValidator(read_fight_dice)]
Regained = Annotated[Dice, PlainValidator(read_rest)]
Amount = Annotated[int, whole(0, limits.POOL)]
Modifier = Annotated[int, whole(-limits.POOL, limits.POOL)]
ByName = BeforeValidator(as_table)
