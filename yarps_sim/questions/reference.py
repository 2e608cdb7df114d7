"""What the program knows without a fight: sheets, rules and examples; and declaring a house rule."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any, Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose, find, fold, get, merge
from yarps_sim.base.version import VERSION
from yarps_sim.games.game import example_folders, game_called
from yarps_sim.games.library import in_words, written_settings
from yarps_sim.games.rulebook import Function, HouseRule
from yarps_sim.games.rules import ANY_FIGHT, BASES
from yarps_sim.questions.fight_view import notes
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer, written
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.encounters import Group
from yarps_sim.scenarios.files import bundled, parse_toml, read_text
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source


def _told(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_told(item)}" for name, item in value.items() if item != {})
    return ", ".join(map(_told, value)) if isinstance(value, list) else written(value)


def _combatant(path: Parts, group: Group) -> Table:
    own, conduct = group.sheet, group.sheet.conduct
    where = {"encounter": path[1]} if len(path) > 2 else {}
    return {
        "side": path[-2],
        **where,
        "points": own.points,
        **own.figures,
        "target": own.target or "random",
        "notes": list(own.notes),
        "line": own.entry.line,
        "placing": own.placing,
        "traits": [in_words(trait) for trait in conduct.traits],
        "own_notes": own.entry.notes,
        "assumed": list(own.entry.assumed),
        "not_played": list(own.not_played),
    }


def _sheet_lines(path: Parts, group: Group, summarised: Container[str]) -> Lines:
    own, figures, listed = group.sheet, [], []
    for key, value in own.figures.items():
        if isinstance(value, list) and value:
            listed.append(f"{key}: {'; '.join(value)}")
        elif isinstance(value, dict) and value:
            listed.append(f"{key}: {_told(value)}")
        elif (value or value == 0) and key not in summarised:
            figures.append(f"{key.replace('_', ' ')} {_told(value)}")
    labelled = {
        "targets": own.target,
        "notes": "; ".join(filter(None, own.entry.notes.splitlines())),
        "assumed": "; ".join(own.entry.assumed),
        "not played": "; ".join(own.not_played),
    }
    lines = [own.summary, ", ".join(figures), *listed, *own.notes]
    lines += [f"{label}: {text}" for label, text in labelled.items() if text]
    who = group.name if own.count == 1 else f"{group.name} ×{own.count}"
    where = f"{path[-2]}, {path[1]}" if len(path) > 2 else path[-2]
    return Lines(f"{who} ({where}), {own.points} points", list(filter(None, lines)))


def _traits_in_play(scenario: Scenario) -> Lines:
    had = [trait for _, group in scenario.groups() for trait in group.sheet.conduct.every_trait]
    abouts = {trait.name: trait.about for trait in (*had, *scenario.ruleset.library.conditions(had))}
    return Lines("Traits", [f"{name}: {about}" for name, about in abouts.items() if about])


def sheet(scenario: Source, **options: Unpack[Options]) -> Listing:
    """Each combatant as understood."""
    loaded = Work(**options).load(scenario)
    combatants, blocks = [], []
    for path, group in loaded.groups():
        keys = _combatant(path, group)
        combatants += [{"name": name, **keys} for name in group.member_names]
        blocks.append(_sheet_lines(path, group, loaded.game.summarised))
    blocks.append(_traits_in_play(loaded))
    if all(encounter.is_ready for encounter in loaded.encounters):
        blocks.append(Lines("", list(notes(loaded))))
    rows = [
        {key: _told(value) if isinstance(value, list | dict) else value for key, value in row.items()}
        for row in combatants
    ]
    text = Document("", [loaded.title], blocks, footer(None, None, loaded.ruleset))
    return Listing(text, {"system": loaded.game.name, "combatants": combatants}, rows)


def _trait_rows(ruleset: Ruleset) -> Iterator[Table]:
    """The traits that are house rules or are on as such, and those that the scenario writes or changes."""
    library, in_python = ruleset.library, {fold(hook.rule) for hook in ruleset.hooks}
    on = {fold(trait.name): trait for trait in library.everyone}
    for key, trait in library.traits.items():
        is_house_rule = key in on or trait.house_rule
        if key in in_python or not (is_house_rule or key in library.own):
            continue
        value: object = written_settings(on.get(key, trait)) or None
        if is_house_rule:
            value = (value or True) if key in on else None
        yield {
            "name": trait.name,
            "kind": "house rule" if is_house_rule else "trait",
            "value": value,
            "basis": "changed" if key in on or key in library.own else "ours",
            "readings": [],
            "about": trait.about,
        }


def rule_rows(ruleset: Ruleset) -> Iterator[Table]:
    """Every rule with its value and basis. A table whose entries have bases of their own has a row for each."""
    changed = {tuple(map(str.casefold, path[:2])) for path in ruleset.changes}
    for name, _, about in ruleset.game.rules.catalogue():
        if about.house_rule and fold(name) in ruleset.library.own:  # the scenario's own trait takes its place
            continue
        key, default = find(name, ruleset.table), ruleset.defaults[name]
        value = merge({name: default}, {name: ruleset.table[key]})[name] if key else default
        kind = "rule"
        if about.house_rule:
            kind = "house rule"
        elif about.readings and not isinstance(default, dict):
            kind = "ruling"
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
    yield from _trait_rows(ruleset)
    for name in dict.fromkeys(hook.rule for hook in ruleset.hooks if hook.rule not in ruleset.game.rules.model_fields):
        yield {
            "name": name,
            "kind": "house rule",
            "value": get({path[0]: value for path, value in ruleset.changes.items()}, name),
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
            joint = "; or " if row["kind"] != "ruling" or any("," in told for told in others) else ", "
            value += f" (or {joint.join(others)})"
        return [row["name"], value, row["basis"], row["about"]]

    titles = {
        "ruling": "Rulings, with their other readings",
        "rule": "Numbers and tables",
        "fixed": "How it is played",
        "house rule": "House rules",
        "trait": "Traits that are written or changed here",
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
        f"For the house rules' settings, and the traits of heroes and monsters: yarps traits {game.name}",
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
