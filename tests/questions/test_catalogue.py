"""A question is its folder and one line of the table."""

import ast
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim import questions
from yarps_sim.questions.catalogue import QUESTIONS

NEW_QUESTION = """
import os
from collections.abc import Sequence

from yarps_sim.results.document import Document
from yarps_sim.results.listing import Listing


def echo(
    word: str,
    goal: str | Sequence[str],
    with_: Sequence[str] | None = None,
    *,
    at_most: int = 3,
    loud: bool = False,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options,
):
    '''Gives back its arguments.

    Args:
        at_most: The largest number,
            and no more.
    '''
    given = [word, goal, with_, at_most, loud, output and str(output), force, options.get("seed")]
    return Listing(Document("", ["Echo."], [], "footer"), {"given": given}, [{"word": word}])
"""


def test_a_new_question_needs_only_its_folder_and_one_line(tmp_path):
    (tmp_path / "echo").mkdir()
    (tmp_path / "echo" / "question.py").write_text(NEW_QUESTION)
    code = f"""
import json, yarps_sim as ys
from yarps_sim.questions import catalogue
ys.questions.__path__.append({str(tmp_path)!r})
catalogue.QUESTIONS["echo"] = catalogue.Question("echo", "Says it again.")
from yarps_sim.cli.main import run
run("echo hi --goal a --with b --with c --at-most 5 --loud -o out --force --seed 7 --json".split())
section = dict(command="echo", word="hi", goal="a", **{{"with": ["b"]}})
print(json.dumps(ys.report(dict(sections=dict(a=section)), {str(tmp_path / "out.md")!r}).sections["a"]))
print(json.dumps(ys.echo("hi", "a").to_dict()))
run(["echo", "--help"])
"""
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.splitlines()
    assert [json.loads(line)["given"] for line in lines[:3]] == [
        ["hi", ["a"], ["b", "c"], 5, True, "out", True, 7],
        ["hi", "a", ["b"], 3, False, None, False, 1],
        ["hi", "a", None, 3, False, None, False, None],
    ]
    assert "Says it again." in "".join(lines) and "The largest number, and no more." in "".join(lines)


def test_every_folder_is_in_the_table():
    folders = {path.parent.name for path in Path(questions.__file__).parent.glob("*/question.py")}
    assert folders == QUESTIONS.keys()


def test_type_checkers_see_what_python_gives():
    tree = ast.parse(Path(ys.__file__).read_text(encoding="utf-8"))
    imports = next(node for node in tree.body if isinstance(node, ast.If)).body
    modules = {alias.name: node.module for node in imports for alias in node.names}
    assert "fight" in modules and modules == {name: inspect.unwrap(getattr(ys, name)).__module__ for name in modules}


@pytest.mark.parametrize(("arguments", "loaded"), [(["--help"], set()), (["roll", "2D6"], {"roll"})])
def test_only_the_question_that_is_asked_is_imported(arguments, loaded):
    code = f"import sys; from yarps_sim.cli.main import run; run({arguments}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name, question in QUESTIONS.items() if question.package in modules} == loaded
