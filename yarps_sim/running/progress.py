"""A line on standard error while work takes long. A thread draws it, so it also moves during one long step."""

import sys
import threading
import time

PATIENCE, REDRAW = 0.4, 0.2  # seconds


def watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class Progress(threading.Thread):
    """The worker sets `share` as it goes. While that is 0, only the time so far is shown."""

    def __init__(self, doing: str) -> None:
        super().__init__(daemon=True)
        self.doing, self.share = doing, 0.0
        self.began, self.finished = time.perf_counter(), threading.Event()

    def run(self) -> None:
        if self.finished.wait(PATIENCE):
            return
        from tqdm import tqdm

        with tqdm(total=1.0, bar_format=self.doing, leave=False) as bar:
            while True:
                spent, bar.n = time.perf_counter() - self.began, min(1.0, self.share)
                if bar.n:
                    left = tqdm.format_interval(spent / bar.n - spent)
                    bar.bar_format = f"{self.doing} {{percentage:3.0f}}% |{{bar}}| {left} left"
                else:
                    bar.bar_format = f"{self.doing}... {tqdm.format_interval(spent)}"
                bar.refresh()
                if self.finished.wait(REDRAW):
                    return

    def finish(self) -> None:
        self.finished.set()
        if self.is_alive():
            self.join()  # the line is gone before the answer is printed
