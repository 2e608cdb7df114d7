"""Where `yarps` starts, and where every failure becomes a message."""

import gc
import os
import signal
import sys

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import printable


def _fail(message: str, code: int) -> int:
    print(f"yarps: {printable(message)}", file=sys.stderr)
    return code


def run(arguments: list[str] | None = None, may_fork: bool = False) -> int:
    try:
        from yarps_sim.cli.commands import app
        from yarps_sim.sampling import workers

        workers.may_fork = may_fork
        app(arguments, prog_name="yarps")
    except SystemExit as done:
        return _fail("interrupted.", 130) if done.code == 130 else int(done.code or 0)
    except InputError as error:
        return _fail(error.message, 2)
    except RunError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("out of memory. Try fewer workers, or a smaller question.", 1)
    except OSError as error:
        return _fail(f"cannot write {error.filename or 'the answer'}: {error.strerror}.", 1)
    except KeyboardInterrupt:
        return _fail("interrupted.", 130)
    return 0


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads only slow the start
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads a file of every installed package
    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers are stopped too
    for stream in (sys.stdout, sys.stderr):
        # A file that the answer is sent to is UTF-8, unless the user has said otherwise.
        keeps_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
        stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="replace")  # type: ignore[union-attr]
    code = run(may_fork=sys.platform == "linux")
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain again on exit
    gc.freeze()  # or Python would search every object for garbage on its way out
    sys.exit(code)
