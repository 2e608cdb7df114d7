"""`help()` is enough: every public function explains its arguments, and has an example that works."""

import doctest
import inspect
import re

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.options_help import HELP
from yarps_sim.sampling.work import Options

FUNCTIONS = [name for name in ys.__all__ if inspect.isfunction(getattr(ys, name))]


def entries(text, heading):
    """The names that a section of a docstring explains."""
    section = re.search(rf"^{heading}:\n((?:    .*\n)+)", text, re.MULTILINE)
    return re.findall(r"^    \**(\w+): \S", section[1], re.MULTILINE) if section else []


def test_every_shared_option_has_help():
    assert HELP.keys() == Options.__annotations__.keys()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_documented(name):
    function = getattr(ys, name)
    text, parameters = inspect.getdoc(function), inspect.signature(function).parameters
    named = [name for name, parameter in parameters.items() if parameter.kind is not parameter.VAR_KEYWORD]
    assert [entry for entry in entries(text, "Args") if entry != "options"] == named
    if "options" in parameters:
        assert entries(text, "Keyword Args") or "options" in entries(text, "Args")
    assert text.splitlines()[0].endswith(".")
    if inspect.unwrap(function).__module__.startswith("yarps_sim.questions."):
        assert "\nReturns:\n" in text


@pytest.mark.parametrize("name", [*FUNCTIONS, "Scenario", "Estimate"])
def test_the_example_works(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(getattr(ys, name))
    example = doctest.DocTestParser().get_doctest(text, {"ys": ys}, name, None, 0)
    assert example.examples
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed
