"""A line on standard error, or in a notebook's cell, while work takes long.

A thread draws it, so it also moves during one long step.
"""

import sys
import threading
import time
from collections.abc import Iterator
from importlib import import_module

PATIENCE, REDRAW = 0.4, 0.2  # seconds


def in_notebook() -> bool:
    return "ipykernel" in sys.modules and hasattr(import_module("IPython").get_ipython(), "kernel")


def watched() -> bool:
    return in_notebook() or bool(sys.stderr and sys.stderr.isatty())


class Progress(threading.Thread):
    """The worker sets `share` as it goes. While that is 0, only the time so far is shown."""

    def __init__(self, doing: str) -> None:
        super().__init__(daemon=True)
        self.doing, self.share = doing, 0.0
        self.began, self.finished = time.perf_counter(), threading.Event()

    def run(self) -> None:
        if self.finished.wait(PATIENCE):
            return
        if in_notebook():
            self._display()
        else:
            self._draw()

    def _lines(self) -> Iterator[tuple[float, str]]:
        """The share done and tqdm's format for it, afresh until the work is finished."""
        from tqdm import tqdm

        while True:
            spent, share = time.perf_counter() - self.began, min(1.0, self.share)
            if share:
                left = tqdm.format_interval(spent / share - spent)
                yield share, f"{self.doing} {{percentage:3.0f}}% |{{bar}}| {left} left"
            else:
                yield share, f"{self.doing}... {tqdm.format_interval(spent)}"
            if self.finished.wait(REDRAW):
                return

    def _draw(self) -> None:
        from tqdm import tqdm

        with tqdm(total=1.0, bar_format=self.doing, leave=False) as bar:
            for bar.n, bar.bar_format in self._lines():
                bar.refresh()

    def _display(self) -> None:
        """A notebook would keep an empty red strip where standard error was written to."""
        from tqdm import tqdm

        line = import_module("IPython.display").display({"text/plain": self.doing}, raw=True, display_id=True)
        for share, form in self._lines():
            line.update({"text/plain": tqdm.format_meter(share, 1.0, 0, 60, bar_format=form)}, raw=True)
        line.update({}, raw=True)

    def finish(self) -> None:
        self.finished.set()
        if self.is_alive():
            self.join()  # the line is gone before the answer is printed
