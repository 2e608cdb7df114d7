"""Worker processes on this machine, started afresh. They are our own: joblib's shared ones belong to the user."""

import signal

from joblib.externals.loky import ProcessPoolExecutor

IDLE_SECONDS = 20


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class SpawnedPool(ProcessPoolExecutor):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        super().__init__(count, timeout=IDLE_SECONDS, initializer=_leave_interrupts_to_parent, env=one_thread)

    @property
    def is_usable(self) -> bool:
        return not (self._flags.broken or self._flags.shutdown)
