"""The script language: a small part of Python's syntax, which is parsed and never run as Python."""

import ast
import textwrap
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import MINUS_SIGNS, fold, printable

EVENTS = (
    *("start", "round_start", "turn", "ally_attacked", "attack", "defend", "damaged", "afflicted"),
    *("falls", "ally_falls", "after_attack", "after_defend", "round_end"),
    *("turn_end", "enemy_turn_end", "down_turn", "enemy_flees"),
)
_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")


@dataclass(frozen=True)
class Script:
    """Statements; or, as a condition, one expression."""

    text: str

    def __getstate__(self) -> dict[str, str]:
        return {"text": self.text}

    @property
    def body(self) -> list[ast.stmt]:
        return _parse(self.text).body

    @property
    def expression(self) -> ast.expr:
        statement = self.body[0]
        assert isinstance(statement, ast.Expr)
        return statement.value

    @property
    def nodes(self) -> list[ast.AST]:
        """Its terms and statements."""
        return _parse(self.text).nodes

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name and text in it, as names are compared."""
        found = set()
        for node in self.nodes:
            if isinstance(node, ast.Name):
                found.add(fold(node.id))
            elif isinstance(node, ast.Attribute):
                found.add(fold(node.attr))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.add(fold(node.value))
        return frozenset(found)

    @cached_property
    def assigned(self) -> frozenset[str]:
        """The bare names that it assigns to."""
        names = (node for node in self.nodes if isinstance(node, ast.Name))
        return frozenset(fold(node.id) for node in names if isinstance(node.ctx, ast.Store))

    @cached_property
    def stats_assigned(self) -> frozenset[str]:
        """The stats and counters that it assigns to."""
        stats = (node for node in self.nodes if isinstance(node, ast.Attribute))
        return frozenset(fold(node.attr) for node in stats if isinstance(node.ctx, ast.Store))

    @cached_property
    def called(self) -> frozenset[str]:
        """The actions and functions that it calls."""
        calls = (node.func for node in self.nodes if isinstance(node, ast.Call))
        return frozenset(fold(function.id) for function in calls if isinstance(function, ast.Name))

    @cached_property
    def acts(self) -> bool:
        """Whether it takes an action, or assigns to a stat or a counter."""
        return bool(self.stats_assigned) or any(isinstance(node, ast.Expr) for node in self.nodes)

    def mistake(self, node: ast.AST, problem: str | InputError) -> InputError:
        number = getattr(node, "lineno", 1)
        line = self.text.split("\n")[number - 1]
        column = len(line.encode()[: getattr(node, "col_offset", 0)].decode(errors="ignore"))
        return _pointing(self.text, number, column, problem)


def _pointing(text: str, number: int, column: int, problem: str | InputError) -> InputError:
    lines = text.split("\n")
    start = max(0, column - 50)
    line = lines[min(number, len(lines)) - 1][start : start + 100]
    error = InputError(problem) if isinstance(problem, str) else problem
    if len(lines) > 1:
        error.cause = f"line {number}: {error.cause}"
    error.pointer = f"  {line}\n  {' ' * (column - start)}^"
    return error


@dataclass(frozen=True)
class _Parsed:
    body: list[ast.stmt]
    nodes: list[ast.AST]


@lru_cache(maxsize=2048)
def _parse(text: str) -> _Parsed:
    too_deep = InputError(f"a script is limited to {limits.SCRIPT_DEPTH} levels of brackets, terms and `if`s.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text)
    except SyntaxError as error:
        problem = f"this cannot be read: {error.msg}."
        raise _pointing(text, error.lineno or 1, max(0, (error.offset or 1) - 1), problem) from None
    except (RecursionError, MemoryError, ValueError):
        raise too_deep from None
    nodes: list[ast.AST] = []
    level: list[ast.AST] = [*tree.body]
    for _ in range(limits.SCRIPT_DEPTH):
        nodes += level
        level = [child for node in level for child in ast.iter_child_nodes(node) if hasattr(child, "lineno")]
    if level:
        raise too_deep
    return _Parsed(tree.body, nodes)


def read_script(written: object) -> Script:
    if isinstance(written, Script):
        return written
    if not isinstance(written, str):
        raise InputError(f"{shown(written)} should be a script, in quotes.")
    if len(written) > limits.SCRIPT_LENGTH:
        raise InputError(f"a script is limited to {limits.SCRIPT_LENGTH:,} characters.")
    text = printable(written.replace("\r\n", "\n")).translate(MINUS_SIGNS).translate(_STRAIGHT_QUOTES)
    script = Script(textwrap.dedent(text).strip())
    _parse(script.text)
    return script


def read_condition(written: object) -> Script:
    if isinstance(written, bool):
        written = str(written)
    script = read_script(" ".join(written.split()) if isinstance(written, str) else written)
    if len(script.body) != 1 or not isinstance(script.body[0], ast.Expr):
        raise InputError(f"{shown(written)} is not a condition. Write one like 'round >= 3', with == for equality.")
    return script
