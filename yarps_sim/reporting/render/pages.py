"""A study's results as one HTML page that holds its pictures and CSV files, or as Markdown with those beside it."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from yarps_sim.base.names import printable
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import label_in_words
from yarps_sim.reporting.render import safe_markdown
from yarps_sim.reporting.render.guide import danger_labels, rulings_and_limits
from yarps_sim.reporting.render.long_tables import LongTable, put_away, shortened
from yarps_sim.reporting.render.stamp import Stamp
from yarps_sim.reporting.study.sections import Section, Study
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import (
    SMALL_TYPE_BELOW,
    STACKED_BELOW,
    Passage,
    html_block,
    markdown_block,
    markdown_text,
    to_csv,
)
from yarps_sim.results.result import Result
from yarps_sim.stats.phrases import listed

INSTALL = "python3 -m venv .venv && .venv/bin/pip install -q ."  # as in the README
MOST_HELD_BYTES = 2_000_000  # of CSV files in one HTML page, which must stay small enough to verify


@dataclass(frozen=True)
class Picture:
    file: str
    chart: Chart
    footer: str

    @cached_property
    def png(self) -> bytes:
        from yarps_sim.results.drawing import picture

        return picture(self.chart, self.footer, dpi=200, narrow=True)

    @property
    def needs_other_fonts(self) -> bool:
        from yarps_sim.results.drawing import needs_other_fonts

        return needs_other_fonts(self.chart, self.footer)


@dataclass(frozen=True)
class PageSection:
    section: Section
    number: int
    verdict: list[str]
    blocks: list[Passage | LongTable]
    footer: str
    pictures: list[Picture]

    @property
    def brief(self) -> bool:
        return self.section.question.brief

    @property
    def files(self) -> dict[str, str | None]:
        """Its CSV files, each with the kind of table in it."""
        return {f"{self.number}-table.csv": None} | {f"{self.number}-{kind}.csv": kind for kind in self.section.tables}

    def tables(self) -> dict[str, bytes]:
        result = self.section.result
        return {file: to_csv(result.rows(kind), result.footer) for file, kind in self.files.items()} if result else {}


def drawn_with(study: Study) -> str:
    """The versions of the libraries that decide how the charts look."""
    if not any(section.charts for section in study.sections):
        return f"matplotlib {version('matplotlib')}"
    from matplotlib.ft2font import __freetype_version__

    return f"matplotlib {version('matplotlib')}, FreeType {__freetype_version__}"


def _hardest_encounter(result: Result) -> list[str]:
    if not isinstance(result, FightResult) or not result.is_day or result.runs == 0:
        return []
    hardest = result.encounters[result.worst_encounters(1)[0]]
    return [
        f"The hardest encounter of this {result.scenario.game.title} day is {hardest.title}. "
        f"For a party that gets there, it is {label_in_words(hardest.danger)}: {hardest.danger_reason}."
    ]


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{printable(text).rstrip()}\n{fence}"


class Pages:
    """Renders a report. The same study and stamp always give the same text."""

    def __init__(self, study: Study, stamp: Stamp) -> None:
        self.study, self.stamp, self.parts = study, stamp, []
        for number, section in enumerate(study.sections, 1):
            if not (result := section.result):
                self.parts.append(PageSection(section, number, [], [], "", []))
                continue
            document = result.document()
            pictures = [Picture(f"{number}-{kind}.png", result.chart(kind), result.footer) for kind in section.charts]
            verdict = [*document.verdict[:1], *_hardest_encounter(result), *document.verdict[1:]]
            blocks = shortened(document.shown, number)
            if section.question.brief:
                verdict, blocks = [*result.essentials(), *section.cautions], []
            self.parts.append(PageSection(section, number, verdict, blocks, document.footer, pictures))

    @property
    def pictures(self) -> list[Picture]:
        return [picture for part in self.parts for picture in part.pictures]

    @cached_property
    def appendix(self) -> list[Passage | LongTable]:
        return put_away(list(rulings_and_limits(self.study)))

    def tables(self) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for part in self.parts:
            if result := part.section.result:
                files |= part.tables()
                files |= {one.file: one.csv(result.footer) for one in part.blocks if isinstance(one, LongTable)}
        source = f"yarps-sim {self.stamp.version}"
        return files | {one.file: one.csv(source) for one in self.appendix if isinstance(one, LongTable)}

    def _held_tables(self) -> dict[str, str]:
        """The sections' CSV files in base 64, the smallest first, for as long as an HTML page has room."""
        tables = {file: table for part in self.parts for file, table in part.tables().items()}
        held, room = {}, MOST_HELD_BYTES
        for file in sorted(tables, key=lambda file: len(tables[file])):
            room -= len(tables[file])
            if room >= 0:
                held[file] = base64.b64encode(tables[file]).decode()
        return held

    def _texts(self) -> Iterator[str]:
        yield from (self.study.text, *self.study.texts.values(), *(claim.text for claim in self.study.claims))
        for part in self.parts:
            yield from (*part.verdict, *map(repr, part.blocks), *(repr(picture.chart) for picture in part.pictures))

    def _values(self) -> dict[str, Any]:
        stamp = self.stamp
        made = (
            f"Made with yarps-sim {stamp.version}, dice scheme {stamp.scheme}, "
            f"seed {self.study.seed}, {stamp.drawn_with}. Report format {stamp.format}."
        )
        code = {f"house rule {name} (give it with --plugin)": source for name, source in stamp.code.items()}
        games = (rules.game.title for section in self.study.sections for rules in section.rulesets)
        return {
            "study": self.study,
            "parts": self.parts,
            "games": listed(list(dict.fromkeys(games))),
            "appendix": self.appendix,
            "install": INSTALL,
            "labels": danger_labels(self.study, self._texts()),
            "stamp": stamp,
            "small_type_below": SMALL_TYPE_BELOW,
            "stacked_below": STACKED_BELOW,
            "made": made,
            "sources": {**stamp.inputs, **code},
            "hidden": stamp.comment(),
        }

    def _render(self, template: str, **filters: Any) -> str:
        pages = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=template.endswith("html"),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        pages.filters |= filters
        pages.tests["long"] = lambda block: isinstance(block, LongTable)
        return pages.get_template(template).render(self._values())

    def html(self, drawn: bool = True) -> str:
        return self._render(
            "report.html",
            printable=printable,
            prose=lambda text: Markup(safe_markdown.as_html(text)),
            block=lambda block: Markup(html_block(block)),
            encoded=lambda picture: base64.b64encode(picture.png).decode() if drawn else "",
            held=self._held_tables().get,
        )

    def markdown(self) -> str:
        folder = quote(self.stamp.folder, safe="")
        return self._render(
            "report.md",
            text=markdown_text,
            prose=safe_markdown.as_markdown,
            block=markdown_block,
            fenced=_fenced,
            link=lambda file: f"{folder}/{file}",
        )
