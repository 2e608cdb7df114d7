"""An encounter builder for a GM who does not program."""

import html
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import find, get
from yarps_sim.engine.combat import SIDES, TACTICS
from yarps_sim.games.game import game_called
from yarps_sim.lab.draft import Draft
from yarps_sim.questions.fight import fight
from yarps_sim.results.document import to_html
from yarps_sim.results.drawing import picture
from yarps_sim.running.work import usual_runs
from yarps_sim.scenarios.ruleset import ruleset

try:
    import ipywidgets as widgets
except ImportError:
    raise InputError(
        'the encounter builder needs the lab extra. In the project\'s folder: pip install ".[lab]"'
    ) from None

GAMES = {"Eldritch": "eldritch", "YARPS": "yarps"}
CHARTS = ("outcomes", "risk")
_TABLE_STYLE = "<style>.widget-html :is(td, th) { padding: 0 1.2em 0 0; line-height: 1.6 }</style>"
AS_WRITTEN = "(as written)"


def _wide(em: int) -> dict[str, str]:
    return {"width": f"{em}em", "flex": "none"}


def _row(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap"})


def _text(text: str, em: int | None = None, tag: str = "span") -> Any:
    return widgets.HTML(_markup(text, tag), layout=_wide(em) if em else {})


def _markup(text: str, tag: str = "span") -> str:
    return f"<{tag}>{html.escape(text).replace('$', '<span>$</span>')}</{tag}>"


def _choice(options: Sequence[str], value: str, em: int, act: Callable[[Any], None]) -> Any:
    menu = widgets.Dropdown(options=list(dict.fromkeys([*options, value])), value=value, layout=_wide(em))
    menu.observe(lambda change: act(change["new"]), "value")
    return menu


def _button(label: str, act: Callable[[], None]) -> Any:
    button = widgets.Button(description=label, layout=_wide(7))
    button.on_click(lambda _: act())
    return button


class Builder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources, self.rows = widgets.VBox(), widgets.VBox()
        self.verdict, self.details, self.saved = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.charts = [
            widgets.Image(format="png", layout={"width": "32em", "max_width": "100%", "object_fit": "contain"})
            for _ in CHARTS
        ]
        self.name = widgets.Text("my-encounter.toml", layout=_wide(16))
        game = _choice(list(GAMES), "Eldritch", 16, lambda title: self.start(GAMES[title]))
        saving = _row(_text("Save as", 7), self.name, _button("Save", self.save), self.saved)
        self.widget = widgets.VBox(
            [
                _row(_text("Game", 7), game),
                self.sources,
                self.rows,
                saving,
                self.verdict,
                _row(*self.charts),
                self.details,
            ]
        )
        self.start("eldritch")

    def start(self, system: str) -> None:
        self.draft = draft = Draft(system, self.folder)
        first = next(iter(draft.monsters))
        monster = widgets.Dropdown(options=list(draft.monsters[first]), layout=_wide(12))
        source = _choice(
            list(draft.monsters), first, 16, lambda name: setattr(monster, "options", list(draft.monsters[name]))
        )
        monster.observe(lambda _: setattr(monster, "index", monster.index or 0), "options")
        party = _choice(
            list(draft.parties), f"{system}-party", 16, lambda name: self.rebuild(partial(draft.take_party, name))
        )
        add = _button("Add", lambda: self.rebuild(lambda: draft.add(source.value, monster.value or monster.options[0])))
        surprised = _choice(
            ["none", *SIDES], "none", 16, lambda side: self.rebuild(partial(setattr, draft, "surprised", side))
        )
        self.sources.children = [
            _row(_text("Party from", 7), party),
            _row(_text("Foes from", 7), source, monster, add),
            _row(_text("Surprised", 7), surprised),
            *(_text(f"Not offered for this game: {problem[:200]}", tag="small") for problem in draft.unreadable[:5]),
        ]
        self.rebuild(lambda: None)

    def _combatant(self, side: str, name: str) -> Any:
        entry, game = self.draft.sides[side][name], game_called(self.draft.system)
        rules = ruleset(game, self.draft.rules).rules

        def change(key: str, value: object) -> None:
            self.draft.change(side, name, key, None if value == AS_WRITTEN else value)
            self.answer()

        def menu(key: str, options: Sequence[str], usual: str) -> Any:
            value = str(get(entry, key) or usual)
            return _choice(
                [*[AS_WRITTEN] * (usual == AS_WRITTEN), *options],
                find(value, options) or value,
                9,
                partial(change, key),
            )

        count = widgets.BoundedIntText(int(get(entry, "count", 1)), min=0, max=limits.COMBATANTS, layout=_wide(5))
        count.observe(lambda event: change("count", event["new"]), "value")
        count.add_class(f"yarps-count-{side}")
        own_attack = get(entry, "attack") is not None  # it is the whole threat, whatever he holds
        weapon = _text(str(get(entry, "attack")), 9) if own_attack else menu("weapon", list(rules.weapons), "unarmed")
        remove = _button("Remove", lambda: self.rebuild(partial(self.draft.sides[side].pop, name)))
        return _row(
            _text(name, 10),
            count,
            weapon,
            menu("armour", list(rules.armour), "none"),
            menu("target", TACTICS, AS_WRITTEN),
            remove,
        )

    def rebuild(self, change: Callable[[], object]) -> None:
        change()
        rows = []
        for side, entries in self.draft.sides.items():
            headings = zip((side.title(), "Count", "Weapon", "Armour", "Targets"), (10, 5, 9, 9, 9), strict=True)
            rows += [
                _row(*(_text(text, em, "b") for text, em in headings)),
                *(self._combatant(side, name) for name in entries),
            ]
        self.rows.children = rows
        self.answer()

    def answer(self) -> None:
        """The label first, since it is ready long before the charts."""
        try:
            scenario = self.draft.scenario()
            result = fight(scenario, runs=usual_runs(scenario.plan) // 5, workers=1)
        except InputError as error:
            self.verdict.value, self.details.value = _markup(str(error), "h3"), ""
            for image in self.charts:
                image.layout.display = "none"
            return
        document = result.document()
        self.verdict.value = _markup(document.verdict[0], "h2") + "".join(
            _markup(line, "div") for line in document.verdict[1:]
        )
        self.details.value = _TABLE_STYLE + to_html(replace(document, title="", verdict=[]))
        for image, kind in zip(self.charts, CHARTS, strict=True):
            image.value, image.layout.display = picture(result.chart(kind), result.footer, dpi=100), None

    def save(self) -> None:
        try:
            self.saved.value = _markup(f"Saved {self.draft.save(self.name.value).name}.")
        except (InputError, RunError) as error:
            self.saved.value = _markup(f"Not saved: {error}", "b")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)


def encounter_builder(folder: str | os.PathLike[str] = ".") -> Builder:
    """It offers the bundled examples, and the TOML and CSV files in that folder."""
    return Builder(Path(folder))
