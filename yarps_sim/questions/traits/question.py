"""A game's ready-made traits: all of them as a list, or one as the TOML that defines it."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

from yarps_sim.base.names import Table, choose, fold
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.traits.library import Library, settings_in_words, written_settings
from yarps_sim.questions.shared.command_line import Command, Positional
from yarps_sim.questions.shared.options_help import CHANGES_ONLY, options_help
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer, written
from yarps_sim.sampling.work import Options, Work
from yarps_sim.scenarios.ruleset import Ruleset

HEADINGS = {
    "trait": "For a hero or a monster",
    "house rule": "House rules, which one combatant can also have alone",
    "condition": "Conditions, which other traits apply",
}


@dataclass(repr=False)
class Definition(Listing):
    """One trait. It is shown as TOML, which no renderer may wrap."""

    def __repr__(self) -> str:
        return str(self.toml)

    def to_markdown(self) -> str:
        fence = "`" * (3 + self.toml.count("`"))
        return f"{fence}toml\n{self.toml}{fence}\n"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.toml)}</pre>"


def _row(trait: Trait, library: Library) -> Table:
    return {
        "name": trait.name,
        "kind": library.kind_of(trait),
        "settings": written_settings(trait),
        "about": trait.about,
        "applies": [condition.name for condition in library.conditions([trait])],
        "basis": "changed" if fold(trait.name) in library.defined else trait.basis,
    }


def _with_basis(row: Table) -> str:
    return str(row["about"]) if row["basis"] in ("ours", "changed") else f"{row['about']} Basis: {row['basis']}."


def _flat(row: Table, trait: Trait) -> Table:
    return {**row, "settings": settings_in_words(trait), "applies": ", ".join(row["applies"])}


def _as_toml(name: str, table: Table) -> str:
    """Write a trait as TOML with one key to a line, like the ready-made ones."""
    import tomlkit

    def inline(value: Any) -> Any:
        if isinstance(value, dict):
            item = tomlkit.inline_table()
            item.update({key: inline(inner) for key, inner in value.items()})
            return item
        if isinstance(value, list):
            items = tomlkit.array()
            items.extend(map(inline, value))
            return items
        if isinstance(value, str) and "\n" in value:
            return tomlkit.string(value, multiline=True)
        return value

    return tomlkit.dumps({"traits": {name: {key: inline(value) for key, value in table.items()}}})


def _definition(trait: Trait, rules: Ruleset) -> Definition:
    row, table = _row(trait, rules.library), rules.library.written[fold(trait.name)]
    comments = ["Copy this into a scenario. Under the same name it takes the place of the ready-made trait."]
    comments += [f"It applies the condition {name}, which is a trait too." for name in row["applies"]]
    toml = "".join(f"# {comment}\n" for comment in comments) + _as_toml(trait.name, table)
    lines = [f"{key} = {written(value)}" for key, value in table.items() if key != "about"]
    text = Document("", [f"{trait.name}: {trait.about}"], [Lines("", lines)], footer(None, None, rules))
    return Definition(text, {"system": rules.game.name, **row, "toml": toml}, [_flat(row, trait)])


@options_help(CHANGES_ONLY)
def traits(system: str, name: str | None = None, **options: Unpack[Options]) -> Listing:
    """List a game's ready-made traits, house rules and conditions, or show how one is defined.

    Args:
        system: The game, such as "yarps" or "eldritch".
        name: One trait to show as TOML, to copy and change.

    Returns:
        A listing with `traits`, each with its `name`, `kind`, `settings` and `about`. With a `name`, it has that
        trait's `toml`.

    Example:
        >>> import yarps_sim as ys
        >>> "[traits.poison]" in ys.traits("yarps", "poison").toml
        True
    """
    rules = Work(**options).ruleset(system)
    library = rules.library
    if name is not None:
        return _definition(library.traits[fold(choose("trait", name, library.names))], rules)
    rows = [_row(trait, library) for trait in library.traits.values()]
    flat = [_flat(row, trait) for row, trait in zip(rows, library.traits.values(), strict=True)]
    blocks: list[Passage] = []
    for kind, heading in HEADINGS.items():
        cells = [[row["name"], row["settings"], _with_basis(row)] for row in flat if row["kind"] == kind]
        blocks.append(Grid(heading, ["Name", "Settings", "What it does"], cells, range(3)))
    lead = [f"{rules.game.title} has no ready-made traits. A scenario can define its own, under [traits.NAME]."]
    if rows:
        lead = [
            f"{rules.game.title}'s ready-made traits. Each is the workbench's own, unless it names another basis.",
            'Give one to a combatant with traits = ["NAME"], or to everyone with NAME = true under [rules].',
            f"To change one, print it with `yarps traits {rules.game.name} NAME`.",
        ]
    data: dict[str, Any] = {"system": rules.game.name, "traits": rows}
    return Listing(Document("", lead, blocks, footer(None, None, rules)), data, flat)


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    answer = ask()
    if typed["name"] is None or any(typed[form] for form in ("json", "markdown", "csv", "plot")):
        return answer
    return answer.toml  # bare, so that it can be added to a file


COMMAND = Command({"name": Positional("Print this one as TOML, to copy and change.")}, run=_run)
