"""An author's Markdown, without raw HTML, pictures from elsewhere, or links that run anything."""

import re
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from yarps_sim.base.names import printable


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


def as_html(text: str) -> str:
    return str(_SAFE.render(printable(text)))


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
