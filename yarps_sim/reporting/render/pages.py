"""A study's results as one HTML page, or as Markdown with pictures and CSV files."""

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
from yarps_sim.reporting.render import safe_markdown
from yarps_sim.reporting.render.guide import danger_labels, rulings_and_limits
from yarps_sim.reporting.render.stamp import Stamp
from yarps_sim.reporting.study.sections import Section, Study
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import (
    STACKED_BELOW,
    Block,
    html_block,
    markdown_block,
    markdown_text,
    to_csv,
)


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
    blocks: list[Block]
    footer: str
    pictures: list[Picture]

    @property
    def brief(self) -> bool:
        return self.section.question.brief

    @property
    def files(self) -> dict[str, str | None]:
        """Its CSV files, each with the kind of table in it."""
        return {f"{self.number}-table.csv": None} | {f"{self.number}-{kind}.csv": kind for kind in self.section.tables}


def drawn_with(study: Study) -> str:
    """The versions of the libraries that decide how the charts look."""
    if not any(section.charts for section in study.sections):
        return f"matplotlib {version('matplotlib')}"
    from matplotlib.ft2font import __freetype_version__

    return f"matplotlib {version('matplotlib')}, FreeType {__freetype_version__}"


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
            verdict, blocks = list(document.verdict), document.shown
            if section.question.brief:
                verdict, blocks = [*result.essentials(), *section.cautions], []
            self.parts.append(PageSection(section, number, verdict, blocks, document.footer, pictures))

    @property
    def pictures(self) -> list[Picture]:
        return [picture for part in self.parts for picture in part.pictures]

    def tables(self) -> dict[str, bytes]:
        return {
            file: to_csv(result.rows(kind), result.footer)
            for part in self.parts
            if (result := part.section.result)
            for file, kind in part.files.items()
        }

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
        return {
            "study": self.study,
            "parts": self.parts,
            "method": list(rulings_and_limits(self.study)),
            "labels": danger_labels(self.study, self._texts()),
            "stamp": stamp,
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
        return pages.get_template(template).render(self._values())

    def html(self, drawn: bool = True) -> str:
        return self._render(
            "report.html",
            printable=printable,
            prose=lambda text: Markup(safe_markdown.as_html(text)),
            block=lambda block: Markup(html_block(block)),
            encoded=lambda picture: base64.b64encode(picture.png).decode() if drawn else "",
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
