"""What traits may do, read from their scripts without playing them. In doubt, they may."""

import ast
from collections.abc import Collection, Iterable, Iterator

from yarps_sim.base.names import fold
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import Dice


def _needs_damage(test: ast.expr) -> bool:
    terms = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    return any(ast.unparse(term) == "damage > 0" for term in terms)


def _lines(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those that can run while no attack has done damage."""
    for line in body:
        if isinstance(line, ast.If):
            yield from _lines(line.orelse if _needs_damage(line.test) else [*line.body, *line.orelse])
        else:
            yield line


def calls(trait: Trait, action: str) -> bool:
    """Whether it may take that action while no attack has done damage."""
    return any(
        isinstance(line, ast.Expr) and fold(ast.unparse(getattr(line.value, "func", line))) == action
        for _, script in trait.scripts
        for line in _lines(script.body)
    )


def least(setting: object) -> int:
    """The lowest that a number or dice can be."""
    if isinstance(setting, Dice):
        return setting.bounds[0]
    return setting if isinstance(setting, int) else 0


def _only_weakens(line: ast.stmt, trait: Trait) -> bool:
    """As in `damage = 0` and `damage -= amount`."""
    if isinstance(line, ast.Assign):
        return ast.unparse(line.value) == "0"
    takes_away = isinstance(line, ast.AugAssign) and isinstance(line.op, ast.Sub)
    return takes_away and fold(ast.unparse(getattr(line, "value", line))) in dict(trait.settings)


def changes(trait: Trait, events: Collection[str], names: Collection[str], unless_lowering: str = "") -> bool:
    """Whether at one of these events it may assign to a fact of the attack, or to a stat, of these names."""
    for line in (line for event, script in trait.scripts if event in events for line in _lines(script.body)):
        if isinstance(line, ast.Assign | ast.AugAssign):
            target = line.targets[0] if isinstance(line, ast.Assign) else line.target
            name = fold(ast.unparse(target).rpartition(".")[2])
            if name in names and not (name == unless_lowering and _only_weakens(line, trait)):
                return True
    return False


def setting_of(traits: Iterable[Trait], ready_made: Trait | None) -> object:
    """The first setting of a ready-made trait, if it is among these with its own scripts; otherwise None."""
    if ready_made:
        for trait in traits:
            if trait.name == ready_made.name and trait.scripts == ready_made.scripts:
                return trait.settings[0][1]
    return None
