"""The GM's page in a notebook. The kernel answers its messages."""

import json
import os
from contextlib import suppress
from typing import Any

from yarps_sim.app import page
from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.views import html
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.scenarios.scenario import Scenario

try:
    import anywidget
    import traitlets
    from IPython.display import DisplayHandle
    from markupsafe import Markup
except ImportError:
    raise InputError('the page needs the lab extra in a notebook: pip install ".[lab]". Or run: yarps app') from None

# Under Run All, later cells run before the kernel hears from the page. So its last fight is kept for the next kernel.
LAST_FIGHT = ".ipynb_checkpoints/yarps-page.json"
NOT_HEARD = 'The page has not answered yet. This cell was given "{}", which may not be the fight on it.'
ANOTHER_FIGHT = 'This is not the fight on the page. This cell was given "{}": run it again.'
ALERT = Markup('<p role="alert" style="padding:0.5em; background:#FFE8B3; color:black"><strong>{}</strong></p>')


def _last_fight(folder: Folder) -> Draft:
    with suppress(ValueError, TypeError, KeyError):  # there is none, or it is damaged
        return Draft.from_json((folder.read(LAST_FIGHT) or b"").decode())
    return opening.open_file(page.FIRST_EXAMPLE)


def _alert(text: str) -> dict[str, str]:
    return {"text/plain": text, "text/html": text and ALERT.format(text)}


class Builder(anywidget.AnyWidget):
    """The page as a widget. It is in an iframe, so key presses do not trigger JupyterLab's shortcuts."""

    _esm = (html.STATIC / "widget.js").read_text(encoding="utf-8")
    shell = traitlets.Unicode().tag(sync=True)

    def __init__(self, folder: Folder) -> None:
        super().__init__(shell=html.shell("notebook.js", inline=True, home=str(folder.path)))
        self._folder = folder
        self._draft, self._has_heard = _last_fight(folder), False
        self._early: tuple[Draft, Any] | None = None  # what cells were given before that, and their alerts
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, content: dict[str, Any], _buffers: Any) -> None:
        try:
            reply = json.loads(page.respond(content["message"], self._folder))
        except Exception as error:
            reply = {"failure": repr(error)}
        if "state" in reply:
            self._hear(Draft.from_json(reply["state"]))
        self.send({"id": content["id"], "reply": json.dumps(reply)})

    def _hear(self, draft: Draft) -> None:
        if self._early:
            given, alerts = self._early
            alerts.update(_alert("" if given.played == draft.played else ANOTHER_FIGHT.format(given.title)), raw=True)
        if draft != self._draft:
            with suppress(InputError, RunError):  # in a folder that cannot be written, the alert still tells
                self._folder.write(LAST_FIGHT, draft.to_json())
        self._draft, self._has_heard = draft, True

    @property
    def scenario(self) -> Scenario:
        """What the page shows now, to ask other questions of.

        Under Run All the page has not yet been heard from. This is then the fight that it last showed in this folder,
        or else the first example. The cell says so, until the page confirms it.
        """
        if not self._has_heard:
            self._early = self._early or (self._draft, DisplayHandle())  # type: ignore[no-untyped-call]
            self._early[1].display(_alert(NOT_HEARD.format(self._draft.title)), raw=True)
        return self._draft.scenario()


def encounter_builder(folder: str | os.PathLike[str] = ".") -> Builder:
    """Show the GM's page in a notebook. Its `scenario` is the fight on the page, to ask other questions of.

    Args:
        folder: Where the page opens and saves scenario files.

    Example:
        >>> import yarps_sim as ys
        >>> page = ys.encounter_builder()  # end a cell with `page` to show it
    """
    return Builder(Folder(folder))
