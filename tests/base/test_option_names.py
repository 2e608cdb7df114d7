import ast
import re
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim.base.option_names import in_python
from yarps_sim.results.document import Document, Lines, to_html

# Of the command line alone, or in messages that only it prints.
NOT_IN_PYTHON = {"--full", "--plugin", "--table", "--help"}


@pytest.mark.parametrize(
    ("hint", "wanted"),
    [
        ("Raise --fights.", "Raise `fights`."),
        ("Simulate it, with --runs or --precision.", "Simulate it, with `runs` or `precision`."),
        ("as in --budget 60.", "as in budget=60."),
        ("replace it with --force.", "replace it with force=True."),
        ("as in --vary foes.Orc.count=2..8.", "as in vary={'foes.Orc.count': '2..8'}."),
        ("add --set now=false.", "add set={'now': False}."),
        ('add --with "Bog Troll".', "add with_=['Bog Troll']."),
        ("'--runs' is no name, nor is a--run", "'--runs' is no name, nor is a--run"),
    ],
)
def test_an_option_becomes_an_argument(hint, wanted):
    assert in_python(hint) == wanted


def test_python_names_the_argument_and_the_command_line_the_option(yarps):
    with pytest.raises(ys.InputError, match="Leave out exact=True"):
        ys.fight("ambush", given="Gegdin.down", exact=True)
    assert "Leave out --exact" in yarps("fight", "ambush", "--given", "Gegdin.down", "--exact").err
    assert "--" not in to_html(Document("", ["More --runs."], [Lines("", ["Raise --fights."])], ""))


def test_every_sentence_of_a_question_that_names_an_option_can_be_said_in_python():
    left = set()
    for path in (Path(ys.__file__).parent / "questions").rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and "Save the plan" not in node.value:
                left |= set(re.findall(r"(?<= )--[a-z-]+", in_python(node.value)))
    assert left <= NOT_IN_PYTHON
