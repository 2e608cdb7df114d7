"""An author's Markdown, without raw HTML, pictures from elsewhere, or links that run anything."""

import re
from itertools import groupby, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from yarps_sim.base.names import printable
from yarps_sim.results.document import Grid, table_box


class _Trusting(MarkdownIt):
    """Reads Markdown as a forum that filters nothing would."""

    def validateLink(self, url: str) -> bool:
        return True


_SAFE = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_TRUSTING = _Trusting("commonmark").enable("table")
_PIECE = re.compile(
    r"""
      \\.                                                              # an escape
    | (?P<ticks>`++) (?: (?:[^\n]|\n(?!\s*\n))+? (?<!`)(?P=ticks)(?!`) )?  # code
    | \][(:]\s*+(?P<target><[^<>\n]*>|[^\s<>`\]]*)                     # where a link leads
    | <(?P<address>[a-zA-Z][\w+.-]+:[^\s<>]*|\w[\w.+-]*@[\w.-]+)>
    | <(?=[a-zA-Z/!?])
    | !(?=\[)
    """,
    re.VERBOSE,
)
_ENTITIES = {"<": "&lt;", "!": "&#33;", "]": "&#93;"}


def _boxed(table: list[Token]) -> list[Token]:
    """Label a table's cells and box it as an answer's is, so that a narrow screen stacks it and breaks no word."""
    rows: list[list[str]] = []
    for token, inside in pairwise(table):
        if token.type == "tr_open":
            rows.append([])
        if token.type == "td_open":
            token.attrSet("data-label", rows[0][len(rows[-1])])
        if token.type in ("th_open", "td_open"):
            rows[-1].append("".join(part.content for part in inside.children or ()))
    headings = [token for token in table if token.type == "th_open"]
    texts = [column for column, token in enumerate(headings) if token.attrGet("style") != "text-align:right"]
    box = table_box(Grid("", rows[0], rows[1:], texts))
    return [Token("html_block", "", 0, content=box), *table, Token("html_block", "", 0, content="</div>")]


def as_html(text: str) -> str:
    tokens: list[Token] = []
    start = 0
    for token in _SAFE.parse(printable(text)):
        if token.type == "table_open":
            start = len(tokens)
        tokens.append(token)
        if token.type == "table_close":
            tokens[start:] = _boxed(tokens[start:])
    return str(_SAFE.renderer.render(tokens, _SAFE.options, {}))


def _is_safe_link(address: str) -> bool:
    return _SAFE.validateLink(_SAFE.normalizeLink(unescapeAll(address.strip("<>")).strip()))


def _disarmed(found: re.Match[str]) -> str:
    address = found["target"] or found["address"]
    if found[0] in ("<", "!") or (address and not _is_safe_link(address)):
        return _ENTITIES[found[0][0]] + found[0][1:].replace("<", "&lt;")
    return found[0]


def _is_safe(text: str) -> bool:
    found: dict[str, Any] = {}
    tokens = [token for block in _TRUSTING.parse(text, found) for token in (block, *(block.children or ()))]
    links = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    links += [reference["href"] for reference in found.get("references", {}).values()]
    is_plain = not any(token.type in ("html_block", "html_inline", "image") for token in tokens)
    return is_plain and all(map(_is_safe_link, links))


def as_markdown(text: str) -> str:
    """The author's Markdown, with raw HTML, pictures and unsafe links escaped."""
    text = printable(text).strip()
    last = _SAFE.parse(f"{text}\n\nend")[-1]
    if last.type == "fence":  # left open, it would swallow the rest of the report
        text += f"\n{last.markup}"
    blocks = [token.map for token in _SAFE.parse(text) if token.type in ("fence", "code_block") and token.map]
    code = {number for start, stop in blocks for number in range(start, stop)}
    parts = []
    for is_code, lines in groupby(enumerate(text.split("\n")), lambda line: line[0] in code):
        part = "\n".join(line for _, line in lines)
        parts.append(part if is_code else _PIECE.sub(_disarmed, part))
    if _is_safe(careful := "\n".join(parts)):
        return careful
    return re.sub(r"<|!(?=\[)|\](?=[(:])", lambda found: _ENTITIES[found[0]], text)
