"""`rules`: every rule and ruling of a game, with its value and basis."""

from collections.abc import Iterator
from typing import Unpack

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.api.rules import ANY_FIGHT, BASES
from yarps_sim.games.traits.library import written_settings
from yarps_sim.questions.shared.options_help import CHANGES_ONLY, options_help
from yarps_sim.questions.shared.path_words import setting_in_words, value_in_words
from yarps_sim.results.document import Document, Grid, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.phrases import listed

MOST_TOLD = 12  # changed rules, in one sentence


def _settings(path: tuple[str, ...], value: object, ruleset: Ruleset) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _settings((*path, key), inner, ruleset)
    elif isinstance(value, list):
        words = value_in_words(value)  # rows come with brackets of their own
        yield setting_in_words(join_path(path), words if words.startswith("(") else f"({words})", ruleset.game)
    else:
        yield setting_in_words(join_path(path), True if value == {} else value, ruleset.game)


def changed_rules_in_words(ruleset: Ruleset) -> str:
    """List the changed rules in a GM's words, without paths. It is empty if none is changed."""
    changes = {("rules", *path): value for path, value in ruleset.changes.items()} | ruleset.changed_traits
    return listed([words for path, value in changes.items() for words in _settings(path, value, ruleset)], MOST_TOLD)


def _trait_rows(ruleset: Ruleset) -> Iterator[Table]:
    """Rows for the traits that act as house rules, and for those that the scenario defines or changes."""
    library, in_python = ruleset.library, {fold(hook.rule) for hook in ruleset.hooks}
    on = {fold(trait.name): trait for trait in library.everyone}
    for key, trait in library.traits.items():
        is_house_rule = key in on or trait.house_rule
        if key in in_python or not (is_house_rule or key in library.defined):
            continue
        value: object = written_settings(on.get(key, trait)) or None
        if is_house_rule:
            value = (value or True) if key in on else None
        yield {
            "name": trait.name,
            "kind": "house rule" if is_house_rule else "trait",
            "value": value,
            "basis": "changed" if key in on or key in library.defined else "ours",
            "readings": [],
            "about": trait.about,
        }


def rule_rows(ruleset: Ruleset) -> Iterator[Table]:
    """Every rule with its value and basis. A table whose entries have bases of their own has a row for each."""
    changed = {tuple(map(str.casefold, path[:2])) for path in ruleset.changes}
    for name, _, about in ruleset.game.rules.catalogue():
        if about.gives_way and fold(name) in ruleset.library.defined:  # the scenario's own trait takes its place
            continue
        key, default = find(name, ruleset.table), ruleset.defaults[name]
        value = merge({name: default}, {name: ruleset.table[key]})[name] if key else default
        kind = "rule"
        if about.house_rule:
            kind = "house rule"
        elif about.readings and not isinstance(default, dict):
            kind = "ruling"
        split = isinstance(value, dict) and (not isinstance(about.basis, str) or name == "danger")
        for number, (entry, entry_value) in enumerate(value.items() if split else [("", value)]):
            is_changed = any(
                path[0] == (key or "").casefold() and (not entry or path[1:] in ((), (entry.casefold(),)))
                for path in changed
            )
            readings = [get(reading, entry) for reading in about.readings] if entry else about.readings
            basis = about.basis if isinstance(about.basis, str) else get(about.basis, entry, "ours")
            yield {
                "name": f"{name}.{entry}" if entry else name,
                "kind": kind,
                "value": entry_value,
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
        unset = "off" if row["kind"] == "house rule" else "none"
        value = unset if row["value"] is None else value_in_words(row["value"])
        if others := [told for told in map(value_in_words, row["readings"]) if told != value]:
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


@options_help(CHANGES_ONLY)
def rules(system: str, **options: Unpack[Options]) -> Listing:
    """List every rule and ruling of a game, with its value and basis.

    Args:
        system: The game, such as "yarps" or "eldritch".

    Returns:
        A listing with `rules`, each with its `name`, `kind`, `value`, `basis` and other `readings`; and what is
        `not_modelled`.

    Example:
        >>> import yarps_sim as ys
        >>> listing = ys.rules("yarps", set={"rules.max_rounds": 50})
        >>> [rule["name"] for rule in listing.rules if rule["basis"] == "changed"]
        ['max_rounds']
    """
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
        {
            **row,
            "value": "" if row["value"] is None else value_in_words(row["value"]),
            "readings": value_in_words(row["readings"]),
        }
        for row in rows
    ]
    return Listing(text, {"system": game.name, "rules": rows, "not_modelled": game.not_modelled}, flat)
