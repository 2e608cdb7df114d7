"""A tree in words, because dialects of dice notation differ."""

import math

from yarps_sim.dice.tree import Arithmetic, ComparePoint, Constant, DicePool, Die, Node

_ROUNDINGS = {"floor": "down", "ceil": "up", "round": "to the nearest, halves up"}


def _faces(faces: frozenset[int]) -> str:
    listed = sorted(faces)
    if len(listed) > 2 and listed[-1] - listed[0] == len(listed) - 1:
        return f"{listed[0]} to {listed[-1]}"
    return " or ".join(map(str, listed))


def _test(test: ComparePoint) -> str:
    if test.least == test.most:
        return f"exactly {test.least}"
    return f"{test.least} or more" if test.most == math.inf else f"{test.most} or less"


def _dice(die: Die, count: int) -> str:
    fudge = die.faces[0] < 0
    text = f"{count} Fudge {'die' if count == 1 else 'dice'}" if fudge else f"{count}D{len(die.faces)}"
    notes = []
    if die.reroll:
        notes.append(f"rerolling {_faces(die.reroll)} {'once' if die.once else 'until it is something else'}")
    if die.explode:
        extra = "rolling again and adding to that die" if die.compound else "rolling one more die"
        notes.append(f"on {_faces(die.explode)} {extra}")
    return f"{text} ({'; '.join(notes)})" if notes else text


def _rolls(node: Node, count: int) -> str:
    if isinstance(node, Die):
        return _dice(node, count)
    return f"{_term(node)} rolled {count} times" if count > 1 else _term(node)


def _pool(pool: DicePool) -> str:
    text = " and ".join(_rolls(node, count) for node, count in pool.items)
    if keep := pool.keep:
        end = "highest" if keep.highest != keep.drop else "lowest"
        text += f", {'dropping' if keep.drop else 'keeping'} the {end} {keep.count}"
    if pool.success:
        text += f", counting 1 for each that is {_test(pool.success)}"
    if pool.failure:
        text += f" and -1 for each that is {_test(pool.failure)}"
    return text


def _term(node: Node) -> str:
    simple = isinstance(node, Constant | Die) or (isinstance(node, DicePool) and not (node.keep or node.success))
    return explain(node) if simple or _is_negated(node) else f"[{explain(node)}]"


def _is_negated(node: Node) -> bool:
    return isinstance(node, Arithmetic) and node.operation == "product" and node.terms[:-1] == (Constant(-1),)


def explain(node: Node) -> str:
    if isinstance(node, Constant):
        return str(node.value)
    if isinstance(node, Die):
        return _dice(node, 1)
    if isinstance(node, DicePool):
        return _pool(node)
    if node.operation == "sum":
        return " plus ".join(map(_term, node.terms)).replace(" plus -", " minus ").replace("plus minus", "minus")
    if node.operation == "product":
        if _is_negated(node):
            return f"minus {_term(node.terms[1])}"
        return " times ".join(map(_term, node.terms))
    if node.operation == "distance":
        return f"{_term(node.terms[0])} without its sign"
    if node.operation in ("min", "max"):
        *first, last = map(_term, node.terms)
        return f"the {'lowest' if node.operation == 'min' else 'highest'} of {', '.join(first)} and {last}"
    return f"{_term(node.terms[0])} divided by {_term(node.terms[1])}, rounded {_ROUNDINGS[node.operation]}"
