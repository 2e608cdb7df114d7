import pytest

from yarps_sim.base.errors import InputError
from yarps_sim.scenarios.files.read_toml import parse_toml

PROSE = "He waits. " * 300


@pytest.mark.parametrize(
    "form",
    ['a = """\n%s\n"""', "a = '''\n%s\n'''", 'a = """\\"""\n%s"""', 'a = [\n"%s",\n]', "a = [\n'%s']", 'a = "%s"'],
)
def test_full_stops_in_a_text_are_not_nesting(form):
    assert PROSE in str(parse_toml(form % PROSE, "story")["a"])


def test_nor_are_those_in_comments_names_and_lists_of_numbers():
    table = parse_toml(f'# {PROSE}\n"{PROSE}" = [\n{"0.5, " * 300}\n]', "story")
    assert table == {PROSE: [0.5] * 300}


@pytest.mark.parametrize("form", ["%sa = 1", "[%sa]", "b = {%sa = 1}", 'b = "#\'"\n%sa = 1', '"=".%sa = 1'])
def test_a_deep_key_is_refused_before_it_is_parsed(form, monkeypatch):
    monkeypatch.setattr("tomllib.loads", lambda text: pytest.fail("It was parsed."))
    with pytest.raises(InputError, match="nested too deeply"):
        parse_toml(form % ("a." * 300), "deep")


@pytest.mark.parametrize("levels", [21, 5000])
def test_too_many_levels_name_the_file_and_the_limit(levels):
    with pytest.raises(InputError, match=r"^deep: .* limited to 20 levels"):
        parse_toml(f"a = {'[' * levels}{']' * levels}", "deep")
