"""Static analysis of traits' scripts. Where it cannot tell, it answers that a trait may do the thing."""

import ast
from collections.abc import Collection, Iterable, Iterator

from yarps_sim.base.names import fold
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import Dice


def _needs_damage(test: ast.expr) -> bool:
    terms = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    return any(ast.unparse(term) == "damage > 0" for term in terms)


def _lines(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that can run even if no attack does damage."""
    for line in body:
        if isinstance(line, ast.If):
            yield from _lines(line.orelse if _needs_damage(line.test) else [*line.body, *line.orelse])
        else:
            yield line


def calls(trait: Trait, action: str) -> bool:
    """Whether the trait may call that action even if no attack does damage."""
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
    """Whether an assignment can only lower its target, as `damage = 0` and `damage -= amount` do."""
    if isinstance(line, ast.Assign):
        return ast.unparse(line.value) == "0"
    takes_away = isinstance(line, ast.AugAssign) and isinstance(line.op, ast.Sub)
    return takes_away and fold(ast.unparse(getattr(line, "value", line))) in dict(trait.settings)


def changes(trait: Trait, events: Collection[str], names: Collection[str], unless_lowering: str = "") -> bool:
    """Whether the trait may assign to one of these facts or stats at one of these events."""
    for line in (line for event, script in trait.scripts if event in events for line in _lines(script.body)):
        if isinstance(line, ast.Assign | ast.AugAssign):
            target = line.targets[0] if isinstance(line, ast.Assign) else line.target
            name = fold(ast.unparse(target).rpartition(".")[2])
            if name in names and not (name == unless_lowering and _only_weakens(line, trait)):
                return True
    return False


def setting_of(traits: Iterable[Trait], ready_made: Trait | None) -> object:
    """The first setting of a ready-made trait, or None if `traits` lacks it or has changed its scripts."""
    if ready_made:
        for trait in traits:
            if trait.name == ready_made.name and trait.scripts == ready_made.scripts:
                return trait.settings[0][1]
    return None
