"""The GM's page in a notebook. The kernel answers its messages."""

import json
import os
from pathlib import Path
from typing import Any

from yarps_sim.app import page
from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.views import html
from yarps_sim.base.errors import InputError
from yarps_sim.scenarios.scenario import Scenario

try:
    import anywidget
    import traitlets
except ImportError:
    raise InputError('the page needs the lab extra in a notebook: pip install ".[lab]". Or run: yarps app') from None

READ_EARLY = "Other cells asked for this page's scenario before it had appeared, and got another fight. Run them again."
_latest: dict[Path, str] = {}  # the state that each folder's page last had


class Builder(anywidget.AnyWidget):
    """The page as a widget. It is in an iframe, so key presses do not trigger JupyterLab's shortcuts."""

    _esm = (html.STATIC / "widget.js").read_text(encoding="utf-8")
    shell = traitlets.Unicode().tag(sync=True)

    def __init__(self, folder: Folder) -> None:
        super().__init__(shell=html.shell("notebook.js", inline=True, home=str(folder.path)))
        self._folder = folder
        self._state = _latest.get(folder.path) or opening.open_file(page.FIRST_EXAMPLE).to_json()
        self._has_heard = self._was_read_early = False
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, content: dict[str, Any], _buffers: Any) -> None:
        try:
            reply = json.loads(page.respond(content["message"], self._folder))
        except Exception as error:
            reply = {"failure": repr(error)}
        if "state" in reply:
            if self._was_read_early and Draft.from_json(reply["state"]).played != Draft.from_json(self._state).played:
                reply["warning"] = READ_EARLY
            self._state = _latest[self._folder.path] = reply["state"]
            self._has_heard, self._was_read_early = True, False
        self.send({"id": content["id"], "reply": json.dumps(reply)})

    @property
    def scenario(self) -> Scenario:
        """What the page shows now, to ask other questions of.

        Under Run All the page has not yet been heard from. This is then the fight that it last showed to this kernel,
        or else the first example. If the browser brings back another fight, the page says so.
        """
        self._was_read_early = not self._has_heard
        return Draft.from_json(self._state).scenario()


def encounter_builder(folder: str | os.PathLike[str] = ".") -> Builder:
    """Show the GM's page in a notebook. Its `scenario` is the fight on the page, to ask other questions of.

    Args:
        folder: Where the page opens and saves scenario files.

    Example:
        >>> import yarps_sim as ys
        >>> page = ys.encounter_builder()  # end a cell with `page` to show it
    """
    return Builder(Folder(folder))
