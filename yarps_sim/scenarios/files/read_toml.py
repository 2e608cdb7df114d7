"""From TOML to a table, within the limits on depth and on numbers."""

import re
import tomllib
from collections.abc import Iterable

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.scenarios.files.finding import within

TOO_DEEP = f"this is nested too deeply: tables and lists are limited to {limits.NESTING} levels."
TOO_LARGE = "a number is far too large."
# Each may be left open, so that a search never starts again.
TEXT_OR_COMMENT = re.compile(
    r'''"""(?:\\.?+|[^\\])*?(?:"{3,5}|\Z)|"(?:\\.?|[^"\\\n])*+"?|''' r"""'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)


def items_in(value: object) -> Iterable[object]:
    """The values in a table or a list. Anything else has none."""
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def check_depth(value: object, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, int) and value.bit_length() > 200:
        raise InputError(TOO_LARGE)
    for item in items_in(value):
        check_depth(item, depth + 1)


def _has_deep_key(text: str) -> bool:
    """tomllib takes time and memory by the square of a key's depth. Dots in texts and comments do not count."""
    return any(piece.count(".") > 200 for piece in re.split(r"[=,\n]", TEXT_OR_COMMENT.sub("", text)))


def _not_toml(text: str, error: tomllib.TOMLDecodeError) -> InputError:
    lines, number = text.split("\n"), str(error).rpartition("at line ")[2].partition(",")[0]
    line = lines[int(number) - 1].strip() if number.isdigit() and int(number) <= len(lines) else ""
    unquoted = re.search(r"\w \w|[^\x00-\x7f]", re.sub(r"\".*?\"|'.*?'|[=#].*", "", line))
    if any(word in str(error) for word in ("overwrite", "twice")) and not unquoted:
        hint = "The same name is given twice."
    else:
        hint = (
            'Text needs straight quotes, as in line = "back", '
            'and so does a name with a space or an accent, as in [foes."Orc chief"].'
        )
    cause = f"line {number} cannot be read." if number.isdigit() else "it ends with a quote or a bracket left open."
    return InputError(cause, hint=hint, syntax=f"It is not valid TOML: {error}.", pointer=f"  {line[:100]}")


def parse_toml(text: str, source: object) -> Table:
    with within(source):
        if _has_deep_key(text):
            raise InputError(TOO_DEEP)
        try:
            table = tomllib.loads(text.replace("\xa0", " "))  # as copied from a web page
        except tomllib.TOMLDecodeError as error:
            raise _not_toml(text, error) from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError:  # Python reads no integer of thousands of digits
            raise InputError(TOO_LARGE) from None
        check_depth(table)
    return table
