"""A `*` in a figure's path, which repeats a claim or a line of text for each name that could stand there."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.reporting.study.format_figures import BRACES, read_prose, told, with_braces_replaced
from yarps_sim.reporting.study.lookup import children, node_at
from yarps_sim.reporting.study.sums import STAR, Term, as_side, terms_of
from yarps_sim.results.document import markdown_text
from yarps_sim.results.marks import MarkedEstimate
from yarps_sim.scenarios.paths import join_path, split_path
from yarps_sim.stats.conditions import split_condition

MOST_NAMES, MOST_REPEATED = 100, 50  # for one star; and lines with stars in one text


def _has_star(path: str) -> bool:
    return STAR in path and STAR in split_path(path.strip())


def _paths_in(text: str) -> list[str]:
    return [found[1] for found in BRACES.finditer(text) if found[1]]


def _names(figures: Any, paths: Sequence[str]) -> list[str]:
    """The names that the first starred path stands for. Empty if no path has a star."""
    path = next(filter(_has_star, paths), None)
    if path is None:
        return []
    parts = split_path(path.strip())
    node = node_at(figures, parts[: parts.index(STAR)], path)
    if isinstance(node, list) and all(isinstance(item, str) for item in node):
        names = node
    else:
        names = [] if isinstance(node, MarkedEstimate) else list(children(node))
    if not 0 < len(names) <= MOST_NAMES:
        raise InputError(f"a * must stand for from 1 to {MOST_NAMES} names, and this one has {len(names):,}.", path)
    return names


def names_in(line: str, figures: Any) -> list[str]:
    return _names(figures, _paths_in(line))


def with_name(path: str, name: str) -> str:
    if not _has_star(path):
        return path
    return join_path([name if part == STAR else part for part in split_path(path.strip())])


def each_claim(claim: object, figures: Any) -> list[str]:
    left, test, right = split_condition(claim)
    sides = [terms_of(left, figures), terms_of(right, figures)]
    names = _names(figures, [term.text for terms in sides for term in terms])

    def named(terms: list[Term], name: str) -> str:
        return as_side([Term(term.sign, with_name(term.text, name)) for term in terms])

    return [test.join(named(terms, name) for terms in sides) for name in names] or [str(claim)]


def pieces(text: object) -> Iterator[str]:
    """Split a text at its starred lines. Other lines stay together, since a brace may span two."""
    lines = read_prose(text).split("\n")
    starred = {line for line in lines if any(map(_has_star, _paths_in(line)))}
    if sum(line in starred for line in lines) > MOST_REPEATED:
        raise InputError(f"at most {MOST_REPEATED} lines may have a * in braces.", "text")
    for is_starred, some in groupby(lines, starred.__contains__):
        if is_starred:
            yield from some
        else:
            yield "\n".join(some)


def filled(text: object, figures: Any) -> str:
    """Replace braces with figures. A starred line gets no units, since it is usually a row under a heading."""

    def figure(path: str, name: str | None = None) -> str:
        if name is None:
            return markdown_text(told(figures, path))
        return markdown_text(told(figures, with_name(path, name), with_unit=False))

    done = []
    for piece in pieces(text):
        with at("text"):
            names = names_in(piece, figures)
        if names:
            done += [with_braces_replaced(piece, partial(figure, name=name)) for name in names]
        else:
            done.append(with_braces_replaced(piece, figure))
    return "\n".join(done)
