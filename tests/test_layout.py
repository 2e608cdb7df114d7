"""What import-linter cannot hold: no circle of imports, no game in shared code, and no two types with one name."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import yarps_sim
from yarps_sim.combat.scripts.checking import OF_EVERYONE
from yarps_sim.games.api.entry import AttackEntry, Entry
from yarps_sim.games.api.game import all_games
from yarps_sim.games.api.rules import Rules

PACKAGE = Path(yarps_sim.__file__).parent
SOURCES = (".py", ".html", ".md", ".js", ".css")
# The program is called after one of the games, and says which games come with it.
OWN_NAME = re.compile(r"""(?<![A-Za-z])yarps(?![a-z])(?!["']\])|YARPS_CACHE|YARPS and Eldritch""")
HELP = re.compile(r'"""(?:(?!""").)*Example:.*?"""', re.DOTALL)  # what help() shows, whose examples use the games
# Keys of a game that are also plain English, or that shared code defines for every game.
EVERYDAY = {
    *("abilities", "amount", "attack", "attacks", "attributes", "budget", "conjured", "cost", "costs"),
    *("critical", "defend", "die", "explode", "guard", "hits", "margin", "missile_attack", "monster", "pool"),
    *("result", "round_end", "start", "table", "training"),
}
# Where a term is only an example in a message or a comment, or has another sense. In any game's event, "weapon" is
# the name of the attack.
HARMLESS = {
    "armour": {"base/names.py", "questions/shared/command_line.py", "questions/adjust/dials.py"},
    "weapon": {"questions/shared/command_line.py", "questions/records/columns.py"},
    "hit_points": {"combat/scripts/checking.py"},
    "skills": {"questions/shared/path_words.py"},
    "pools": {"sampling/spawned_pool.py", "sampling/workers.py"},
    "disarmed": {"reporting/render/safe_markdown.py"},
}


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


def imported(source, modules):
    """Inside functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in modules else node.module


def test_no_files_import_each_other_in_a_circle():
    sources = {module_name(path): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    graph = {name: set(imported(source, sources)) & sources.keys() for name, source in sources.items()}
    assert "yarps_sim.scenarios.ruleset" in graph["yarps_sim.results.result"]  # which is under TYPE_CHECKING
    TopologicalSorter(graph).prepare()


def terms_of(game):
    """Its name, and the names of its keys, rules, stats and hooks."""
    mechanics = game.mechanics
    terms = {game.name, *game.entry.model_fields, *game.rules.model_fields, *game.book.points}
    terms |= {*mechanics.READABLE, *mechanics.BEFORE_LANDING, *mechanics.AFTER_LANDING, *mechanics.FLAGS}
    shared = {*Entry.model_fields, *AttackEntry.model_fields, *Rules.model_fields, *OF_EVERYONE}
    return terms - shared - EVERYDAY


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
def test_shared_code_names_no_game_and_none_of_its_terms(game):
    terms = "|".join(term.replace("_", "[ _]") for term in sorted(terms_of(game)))
    pattern = re.compile(rf"(?<![a-z])({terms})(?![a-z])")
    found = []
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in SOURCES and not path.is_relative_to(PACKAGE / "games"):
            text = OWN_NAME.sub("", path.read_text(encoding="utf-8"))
            if path.name == "question.py":
                text = HELP.sub("", text)
            name, named = path.relative_to(PACKAGE).as_posix(), set(pattern.findall(text.lower()))
            found += [f"{name}: {term}" for term in sorted(named) if name not in HARMLESS.get(term, ())]
    assert found == []


def types_defined(source):
    """The classes and type aliases of one file."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and "TypeVar" not in ast.unparse(node.value):
            yield from (name for name in map(ast.unparse, node.targets) if re.fullmatch(r"_?([A-Z]+[a-z]+)+", name))


def test_no_two_types_have_one_name():
    names = Counter(name for path in PACKAGE.rglob("*.py") for name in types_defined(path.read_text(encoding="utf-8")))
    assert {"Scenario", "Schedule"} <= names.keys()
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_sampling_package_makes_samples():
    """A question that made its own could forget to have the party plan."""
    makers = {path.parent.name for path in PACKAGE.rglob("*.py") if re.search(r"\bSample\(", path.read_text("utf-8"))}
    assert makers == {"sampling"}
