"""What the program knows without a fight: sheets, rules and examples; and declaring a house rule."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose, find, get, merge
from yarps_sim.base.version import VERSION
from yarps_sim.games.game import example_folders, game_called
from yarps_sim.games.rulebook import Function, HouseRule
from yarps_sim.games.rules import ANY_FIGHT, BASES
from yarps_sim.questions.fight_view import notes
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer, written
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.encounters import head_count
from yarps_sim.scenarios.files import bundled, parse_toml, read_text
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Source


def _told(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_told(item)}" for name, item in value.items() if item != {})
    return ", ".join(map(_told, value)) if isinstance(value, list) else written(value)


def sheet(scenario: Source, **options: Unpack[Options]) -> Listing:
    """Each combatant as understood."""
    loaded = Work(**options).load(scenario)
    combatants, blocks = [], []
    for path, group in loaded.groups():
        own, where = group.sheet, {"encounter": path[1]} if len(path) > 2 else {}
        names = [f"{group.name} {n}" for n in range(1, own.count + 1)] if own.count != 1 else [group.name]
        keys = {
            "side": path[-2],
            **where,
            "points": own.points,
            **own.figures,
            "target": own.target or "random",
            "notes": list(own.notes),
        }
        combatants += [{"name": name, **keys} for name in names]
        parts = {
            key: f"{key.replace('_', ' ')} {_told(value)}" for key, value in own.figures.items() if value or value == 0
        }
        lists = [key for key in parts if isinstance(own.figures[key], list | dict)]
        lines = [
            own.summary,
            ", ".join(text for key, text in parts.items() if key not in lists and key not in loaded.game.summarised),
        ]
        lines += [
            f"{key}: {'; '.join(own.figures[key]) if isinstance(own.figures[key], list) else _told(own.figures[key])}"
            for key in lists
        ]
        who = group.name if own.count == 1 else f"{group.name} ×{own.count}"
        heading = f"{who} ({', '.join([path[-2], *where.values()])}), {own.points} points"
        blocks.append(Lines(heading, list(filter(None, [*lines, *own.notes]))))
    if all(head_count(side) for encounter in loaded.encounters for side in encounter.sides):
        blocks.append(Lines("", list(notes(loaded))))
    rows = [
        {key: _told(value) if isinstance(value, list | dict) else value for key, value in row.items()}
        for row in combatants
    ]
    text = Document("", [loaded.title], blocks, footer(None, None, loaded.ruleset))
    return Listing(text, {"system": loaded.game.name, "combatants": combatants}, rows)


def rule_rows(ruleset: Ruleset) -> Iterator[Table]:
    """Every rule with its value and basis. A table whose entries have bases of their own has a row for each."""
    changed = {tuple(map(str.casefold, path[:2])) for path in ruleset.changes}
    for name, _, about in ruleset.game.rules.catalogue():
        key, default = find(name, ruleset.table), ruleset.defaults[name]
        value = merge({name: default}, {name: ruleset.table[key]})[name] if key else default
        kind = (
            "house rule"
            if about.house_rule
            else "ruling"
            if about.readings and not isinstance(default, dict)
            else "rule"
        )
        split = isinstance(value, dict) and (not isinstance(about.basis, str) or name == "danger")
        for number, (entry, own) in enumerate(value.items() if split else [("", value)]):
            is_changed = any(
                path[0] == (key or "").casefold() and (not entry or path[1:] in ((), (entry.casefold(),)))
                for path in changed
            )
            readings = [get(reading, entry) for reading in about.readings] if entry else about.readings
            basis = about.basis if isinstance(about.basis, str) else get(about.basis, entry, "ours")
            yield {
                "name": f"{name}.{entry}" if entry else name,
                "kind": kind,
                "value": own,
                "basis": "changed" if is_changed else basis,
                "readings": [reading for reading in readings if reading is not None],
                "about": "" if number else about.text,
            }
    for name, basis, text in (*ruleset.game.fixed_rules, *ANY_FIGHT):
        yield {"name": name, "kind": "fixed", "value": None, "basis": basis, "readings": [], "about": text}
    for name in dict.fromkeys(hook.rule for hook in ruleset.hooks if hook.rule not in ruleset.game.rules.model_fields):
        yield {
            "name": name,
            "kind": "house rule",
            "value": get(ruleset.table, name),
            "basis": "changed",
            "readings": [],
            "about": "Written in Python",
        }


def rule_grids(rows: list[Table]) -> list[Grid]:
    def cells(row: Table) -> list[str]:
        if row["kind"] == "fixed":
            return [row["name"], row["basis"], row["about"]]
        value = ("off" if row["kind"] == "house rule" else "none") if row["value"] is None else _told(row["value"])
        if others := [told for told in map(_told, row["readings"]) if told != value]:
            value += f" (or {(', ' if row['kind'] == 'ruling' else '; or ').join(others)})"
        return [row["name"], value, row["basis"], row["about"]]

    titles = {
        "ruling": "Rulings, with their other readings",
        "rule": "Numbers and tables",
        "fixed": "How it is played",
        "house rule": "House rules",
    }
    return [
        Grid(
            title,
            ["Name", "Basis", "Meaning"] if kind == "fixed" else ["Name", "Value", "Basis", "Meaning"],
            [cells(row) for row in rows if row["kind"] == kind],
            range(4),
        )
        for kind, title in titles.items()
    ]


def rules(system: str, **options: Unpack[Options]) -> Listing:
    """Every rule and ruling, with its value and basis."""
    ruleset = Work(**options).ruleset(system)
    game, rows = ruleset.game, list(rule_rows(ruleset))
    lines = [
        *(f"{basis}: {meaning}." for basis, meaning in BASES.items() if any(row["basis"] == basis for row in rows)),
        f"Not modelled: {game.not_modelled}.",
        game.credit,
    ]
    text = Document(
        "",
        [f"{game.title}, as the workbench plays it"],
        [*rule_grids(rows), Lines("", lines)],
        footer(None, None, ruleset),
    )
    flat = [
        {**row, "value": "" if row["value"] is None else _told(row["value"]), "readings": _told(row["readings"])}
        for row in rows
    ]
    return Listing(text, {"system": game.name, "rules": rows, "not_modelled": game.not_modelled}, flat)


def examples(name: str | None = None) -> Any:
    """The list of bundled examples and rosters, or the text of one."""
    files = {**bundled(".toml"), **bundled(".csv")}
    if name is not None:
        return read_text(files[choose("example", name, files)])
    rows, systems = [], {folder: system for system, folder in example_folders().items()}
    for example, path in files.items():
        description = "A roster of monsters."
        if path.suffix == ".toml":
            description = parse_toml(read_text(path), example).get("description", "")
        rows.append({"name": example, "system": systems[path.parent], "description": description})
    grid = Grid("", ["Example", "Game", "What it is"], [list(row.values()) for row in rows], range(3))
    lead = ["Run one with `yarps fight NAME`, or print it to start from with `yarps examples NAME`."]
    return Listing(Document("", lead, [grid], f"yarps-sim {VERSION}"), {"examples": rows}, rows)


def house_rule(
    system: str,
    hook: str,
    *,
    rolls: Mapping[str, Any] | None = None,
    counters: Iterable[str] | Mapping[str, int] = (),
    name: str | None = None,
) -> Callable[[Function], HouseRule]:
    """Declares a function over arrays as a house rule. See docs/house-rules.md."""
    game = game_called(system)

    def declare(function: Function) -> HouseRule:
        if taken := find(name or function.__name__, game.rules.model_fields):
            raise InputError(f"{taken!r} is already a rule of {game.title}. Give the house rule another name.")
        return game.book.rule(hook, rolls, counters, name)(function)

    return declare
