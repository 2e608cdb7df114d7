"""Tables that would bury the findings. Markdown has them in CSV files, and HTML has them folded away."""

from dataclasses import dataclass, replace

from yarps_sim.results.document import Grid, Passage, to_csv

LONG, PREVIEW = 20, 10  # rows


@dataclass(frozen=True)
class LongTable:
    file: str
    grid: Grid
    preview: int  # the rows that stay on the page

    @property
    def label(self) -> str:
        if self.preview:
            return f"The whole table, with {len(self.grid.rows):,} rows"
        return self.grid.title

    @property
    def start(self) -> Grid:
        return replace(self.grid, rows=self.grid.rows[: self.preview])

    @property
    def whole(self) -> Grid:
        return replace(self.grid, title="")

    def csv(self, footer: str) -> bytes:
        header = [name or "Name" for name in self.grid.header]
        # Two columns may have one heading, and neither may be lost.
        header = [f"{name} ({n + 1})" if name in header[:n] else name for n, name in enumerate(header)]
        return to_csv([dict(zip(header, row, strict=False)) for row in self.grid.rows], footer)


def shortened(blocks: list[Passage], number: int) -> list[Passage | LongTable]:
    """The blocks of a section, with only the start of each long table on the page."""
    return [
        LongTable(f"{number}-long-{place}.csv", block, PREVIEW)
        if isinstance(block, Grid) and len(block.rows) > LONG
        else block
        for place, block in enumerate(blocks, 1)
    ]


def put_away(blocks: list[Passage]) -> list[Passage | LongTable]:
    """The blocks of the appendix, with none of its tables on the page."""
    return [
        LongTable(f"appendix-{place}.csv", block, 0) if isinstance(block, Grid) else block
        for place, block in enumerate(blocks, 1)
    ]
