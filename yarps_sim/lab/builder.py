"""The GM's page in a notebook. The kernel answers its messages."""

import json
import os
from typing import Any

from yarps_sim.app import page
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


class Builder(anywidget.AnyWidget):
    """The page as a widget. It is in an iframe, so key presses do not trigger JupyterLab's shortcuts."""

    _esm = (html.STATIC / "widget.js").read_text(encoding="utf-8")
    shell = traitlets.Unicode().tag(sync=True)

    def __init__(self, folder: Folder) -> None:
        super().__init__(shell=html.shell("notebook.js", inline=True, home=str(folder.path)))
        self._folder, self._state = folder, None
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, content: dict[str, Any], _buffers: Any) -> None:
        try:
            reply = page.respond(content["message"], self._folder)
        except Exception as error:
            reply = json.dumps({"failure": repr(error)})
        self._state = json.loads(reply).get("state", self._state)
        self.send({"id": content["id"], "reply": reply})

    @property
    def scenario(self) -> Scenario:
        """What the page shows now, to ask other questions of."""
        if not self._state:
            raise InputError("the page has not been shown yet.")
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
