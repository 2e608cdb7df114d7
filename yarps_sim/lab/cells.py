"""What the first and the last cell of a notebook call."""

import builtins
from types import TracebackType
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.version import VERSION
from yarps_sim.results.document import Document
from yarps_sim.results.listing import Listing


def start_notebook() -> None:
    """Forget every variable but `ys`, so that no later cell can show the answer of an earlier run.

    Jupyter's Run All may go on past a cell that fails. The cells that needed that one then fail too, and say why.

    Example:
        >>> import yarps_sim as ys
        >>> ys.start_notebook()  # in a notebook's first cell; anywhere else it does nothing
    """
    if not (shell := getattr(builtins, "get_ipython", lambda: None)()):
        return
    for name in shell.user_ns.keys() - shell.user_ns_hidden.keys() - {"ys"}:
        if not name.startswith("_"):
            del shell.user_ns[name]
    failures: list[Exception] = []

    def show(shell: Any, kind: type[Exception], error: Exception, trace: TracebackType, tb_offset: Any = None) -> None:
        if failures and kind is NameError:
            cause = f"{error}. That may come of this error above: {failures[-1]}"
            kind, error = InputError, InputError(cause, pointer="Mend it, and choose Run > Run All Cells.")
        else:
            failures.append(error)
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)

    shell.set_custom_exc((Exception,), show)


def conclusion(title: str, *sentences: str) -> Listing:
    """Sentences under a title, which a notebook shows as wrapped text.

    Args:
        title: What they are about, such as a scenario's title.
        sentences: A paragraph each.

    Example:
        >>> import yarps_sim as ys
        >>> ys.conclusion("The ford", "It is deadly.").sentences
        ['It is deadly.']
    """
    lines = [str(sentence) for sentence in sentences]
    document = Document(str(title), lines, [], f"yarps-sim {VERSION}")
    return Listing(document, {"title": title, "sentences": lines}, [{"sentence": line} for line in lines])
