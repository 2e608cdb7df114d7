"""An answer made from a ready document, its data and its rows, for a question that needs no class of its own."""

from dataclasses import dataclass
from typing import Any

from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document
from yarps_sim.results.result import Charts, Result, Rows, Tables


@dataclass(repr=False)
class Listing(Result):
    text: Document
    data: dict[str, Any]
    listed: Rows
    picture: Chart | None = None
    simulated: bool = False  # for an answer whose data names no method and holds no estimate

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("data", ()):
            raise AttributeError(name)
        return self.data[name]

    @property
    def footer(self) -> str:
        return self.text.footer

    @property
    def is_simulated(self) -> bool:
        return self.simulated or super().is_simulated

    def document(self) -> Document:
        return self.text

    def figures(self) -> dict[str, Any]:
        return self.data

    def tables(self) -> Tables:
        return {"rows": lambda: self.listed}

    def charts(self) -> Charts:
        picture = self.picture
        return {"chart": lambda: picture} if picture else {}
