"""Worker processes that are copies of this one. They start at once, but only our own command may safely make them."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = None  # another thread may have held their locks when the copy was made
    threading.Thread(target=_end_with_parent, daemon=True).start()


class Forks(ProcessPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(count, multiprocessing.get_context("fork"), _start)

    @property
    def is_usable(self) -> bool:
        return not (self._broken or self._shutdown_thread)
