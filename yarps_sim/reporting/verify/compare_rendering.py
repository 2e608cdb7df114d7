"""Compare a report with a fresh rendering."""

import base64
import difflib
import io
import os
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

import numpy as np

from yarps_sim.base import limits
from yarps_sim.reporting.render.pages import Pages, Picture, drawn_with
from yarps_sim.reporting.render.stamp import Stamp
from yarps_sim.reporting.study.sections import Study
from yarps_sim.reporting.verify.findings import Findings
from yarps_sim.stats.phrases import counted

UNSEEN, SHADED = 0.02, 0.3  # differences in a pixel, from 0 to 1: too small to see, and usual between machines
_PNG = "data:image/png;base64,"
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)[^<>\s]* -->")
_UTF_8 = re.compile(r'<meta http-equiv="content-type" content="text/html; charset=utf-8">', re.IGNORECASE)


class _Page(HTMLParser):
    """A page as its tags and texts, which stay the same when a browser saves it."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.pictures: list[bytes | None] = []
        text = _UTF_8.sub("", _SAVED_FROM.sub("", text, count=1), count=1)
        self.feed(text.replace('<meta charset="utf-8">', "", 1) + "<end>")  # which nothing left open may swallow
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        source = dict(attrs).get("src") or ""
        if tag == "img" and source.startswith(_PNG):
            self.pictures.append(_decoded(source.removeprefix(_PNG)))
            attrs = [(name, _PNG if value == source else value) for name, value in attrs]
        if tag == "details":  # the reader may have unfolded it before saving
            attrs = [(name, value) for name, value in attrs if name != "open"]
        self.pieces.append(f"<{tag}{''.join(f' {name}={value!r}' for name, value in attrs)}>")

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        # The space in front keeps a text from passing for a tag.
        self.pieces += [f" {line}" for line in _lines(data)]

    def handle_comment(self, data: str) -> None:
        self.pieces.append(f"<!--{data}-->")

    def handle_decl(self, decl: str) -> None:
        self.pieces.append(f"<!{decl.lower()}>")

    handle_pi = unknown_decl = handle_comment


def _lines(text: str) -> list[str]:
    return [line.replace("\xa0", " ").rstrip() for line in text.splitlines() if line.strip()]


def _differences(seen: list[str], expected: list[str]) -> Iterator[str]:
    if seen == expected:
        return
    if abs(len(seen) - len(expected)) > 1000 or max(len(seen), len(expected)) > 20_000:  # too long to align quickly
        yield "Its text is not what its inputs give."
        return
    for change, a, b, c, d in difflib.SequenceMatcher(None, seen, expected).get_opcodes():
        if change != "equal":
            says, should = (" ".join(" ".join(part).split())[:160] or "nothing" for part in (seen[a:b], expected[c:d]))
            yield f"It says: {says}\n  A rerun gives: {should}"


def _picture_gap(seen: bytes, picture: Picture) -> float:
    """The largest difference in any pixel, from 0 to 1."""
    from matplotlib.image import imread

    if seen == picture.png:
        return 0
    is_animated = b"acTL" in seen.partition(b"IDAT")[0]
    if seen[:33] != picture.png[:33] or is_animated:  # the header holds the size
        return 1
    try:
        return float(np.abs(imread(io.BytesIO(seen)) - imread(io.BytesIO(picture.png))).max())
    except (OSError, SyntaxError, ValueError):
        return 1


def _beside(path: Path) -> bytes | None:
    return path.read_bytes() if os.path.isfile(path) and path.stat().st_size <= limits.FILE_BYTES * 10 else None


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        return b""


def check_page(path: Path, text: str, stamp: Stamp, study: Study, findings: Findings) -> None:
    pages, folder = Pages(study, stamp), path.parent / stamp.folder

    def differs(what: str, problem: str) -> None:
        if stamp.is_ours:
            findings.problems.append(problem)
        else:
            findings.leave(what, f"Another build of yarps-sim {stamp.version} wrote it. {problem}")

    if stamp.folder:
        seen, expected = _lines(text), _lines(pages.markdown())
        pictures = [_beside(folder / picture.file) for picture in pages.pictures]
    else:
        page = _Page(text)
        seen, expected, pictures = page.pieces, _Page(pages.html(drawn=False)).pieces, page.pictures
    for difference in _differences(seen, expected):
        differs("its text", difference)
    if stamp.code != study.code:
        findings.leave("its Python", "The house rules that it prints are not written as those that were run.")

    for name, table in pages.tables().items() if stamp.folder else ():
        if (saved := _beside(folder / name)) is None:
            findings.leave("its CSV tables", f"The table {name} is not in {folder}.")
        elif saved.splitlines() != table.splitlines():
            differs("its CSV tables", f"The table {name} is not what its inputs give.")

    if missing := pictures.count(None):
        findings.leave("its charts", f"{folder} lacks {counted(missing, 'chart')}.")
    for png, picture in zip(pictures, pages.pictures, strict=False):
        if png is None or (gap := _picture_gap(png, picture)) <= UNSEEN:
            continue
        title = picture.chart.title
        if stamp.drawn_with != drawn_with(study):
            findings.leave("its charts", f"This one differs, and was drawn with {stamp.drawn_with}: {title}")
        elif picture.needs_other_fonts:
            findings.leave("its charts", f"This one differs, and its letters depend on the fonts installed: {title}")
        elif gap < SHADED:
            findings.leave("its charts", f"This one differs faintly, as it may on another machine: {title}")
        else:
            differs("its charts", f"A chart is not what its inputs give: {title}")
