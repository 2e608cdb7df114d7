"""The notebooks run, stay true when their first cell is changed, and are copied safely."""

import re
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

import yarps_sim as ys
from yarps_sim.lab import builder, notebooks

ANALYSES = [path for path in notebooks.notebooks() if "builder" not in path.stem]
OWN_FILE = """
system = "yarps"
[party.Mira]
skills = { Fencing = "Great" }
[foes."St. Anne's guard"]
count = 2
skills = { Fencing = "Fair" }
"""
TWINS = """
system = "eldritch"
party."St. Olaf" = { count = 2, abilities = ["Melee D8 > Axes D4", "Endurance D6"], weapon = "axe" }
foes.Brute = { attack = "3D8", hit_points = 70 }
"""


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run(number, changes):
    """A notebook's variables, with these lines added to its settings. It needs no kernel.

    `printed` has what each cell from the settings on prints, and ends with the conclusion's sentences.
    """
    (path,) = (path for path in ANALYSES if path.name.startswith(number))
    start, settings, *cells, last = (cell.source for cell in code_cells(nbformat.read(path, as_version=4)))
    printed = []
    names = {"print": lambda *words, sep=" ": printed[-1].append(sep.join(map(str, words)))}
    for source in (f"{start}\n{settings}", changes, *cells, last.replace("ys.conclusion(", "end = ys.conclusion(")):
        printed.append([])
        exec(source, names)
    printed[-1] = names["end"].sentences
    return SimpleNamespace(**names, printed=["\n".join(lines) for lines in printed])


def answer(number, changes):
    """What a notebook prints under its last heading."""
    return run(number, changes).printed[-1]


@pytest.fixture
def no_drawing(monkeypatch, tmp_path, forget_house_rules):
    """The charts are worked out, and not drawn."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("yarps_sim.results.drawing.draw", lambda *_: None)


@pytest.mark.parametrize("path", notebooks.notebooks(), ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_public_api(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert set(re.findall(r"\bys\.(\w+)", code)) <= set(ys.__all__) and "yarps_sim." not in code
    if "balance" in path.stem:  # the whole search takes a minute, and the benchmark runs it
        quicker = 'FIGHTS, GOALS, KNOBS = 12, ["rounds<=-0.2"], {"rules.hit_points_scale": [0.8, 1]}'
        notebook.cells.insert(3, nbformat.v4.new_code_cell(quicker))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert code_cells(notebook)[-1].outputs
    assert not [own for cell in code_cells(notebook) for own in cell.outputs if own.get("name") == "stderr"]


@pytest.mark.parametrize("kept", ["", "[1]", "{}", '{"table": 3}', "\xff"])
def test_a_damaged_memory_of_the_page_gives_the_first_example_and_says_so(kept, tmp_path, capsys):
    (tmp_path / builder.LAST_FIGHT).parent.mkdir()
    (tmp_path / builder.LAST_FIGHT).write_text(kept, encoding="latin-1")
    assert ys.encounter_builder(tmp_path).scenario.title == "Ambush at the ford"
    assert "has not answered yet" in capsys.readouterr().out


@pytest.mark.parametrize("path", ANALYSES, ids=lambda path: path.stem)
def test_it_starts_with_what_to_change_and_ends_with_a_computed_answer(path):
    cells = nbformat.read(path, as_version=4).cells
    assert "ys.start_notebook()" in cells[1].source and cells[2].metadata.tags == ["parameters"]
    assert cells[-2].source == "## The answer" and "ys.conclusion(" in cells[-1].source


@pytest.mark.parametrize("mistake", ['SCENARIO = "ambsh.toml"', 'SCENARIO = "ambush'])
def test_after_a_mistake_no_cell_shows_the_run_before(mistake, tmp_path):
    start, *rest = (cell.source for cell in code_cells(nbformat.read(ANALYSES[0], as_version=4)))
    settings, *others = (source for source in rest if ".plot(" not in source)
    sources = [start, f"{settings}\nRUNS = 200", *others, start, f"{settings}\n{mistake}", *others]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    assert "Ambush at the ford" in notebook.cells[len(others) + 1].outputs[0].data["text/html"]
    outputs = [own for cell in notebook.cells[-len(others) :] for own in cell.outputs]
    assert [own.output_type for own in outputs] == ["error"] * len(others)
    assert re.search("error above: .*(ambsh|unterminated)", outputs[-1].traceback[0])


def test_the_encounter_can_be_a_users_own_file(no_drawing):
    Path("mine.toml").write_text(OWN_FILE)
    text = answer("05", 'SCENARIO = "mine.toml"')
    assert "St. Anne's guard" in text and "Orc" not in text
    with pytest.raises(ys.InputError, match="one of: St"):
        answer("05", 'SCENARIO, FOE = "mine.toml", "Orc"')


def test_a_rule_that_hurts_is_not_said_to_help(no_drawing):
    text = answer(
        "06", 'SCENARIO, OTHER_SETTINGS = "mirror", {}; RUNS = 3000; TRAIT["attack"] = "threat -= me.in_party"'
    )
    assert "hurts the party" in text and "helps" not in text


def test_the_records_of_a_hero_who_never_falls(no_drawing):
    Path("mine.toml").write_text(OWN_FILE.replace("[foes", "hits_to_down = 50\n[foes"))
    assert "0 of 500 fights" in answer("09", 'SCENARIO, HERO, RUNS = "mine.toml", "Mira", 500')


def test_the_tours_runs_reach_its_what_if(no_drawing):
    tour = run("01", 'SCENARIO, WHAT_IF, RUNS = "bandits", {"foes.Bandit.count": 12}, 700')
    assert tour.result.runs == tour.comparison.variants[0].result.runs == 700
    assert "hurts the party" in tour.printed[-1]


def test_the_gear_of_another_fight(no_drawing):
    Path("mine.toml").write_text(OWN_FILE.replace("count = 2", 'weapon = "spear"\narmour = "light"'))
    text = answer("02", 'SCENARIO, WEAPON, ARMOUR = "mine.toml", "Spear", "Light"; ARMOUR_STEPS = [0, 20]')
    assert "of the 8 pairings" in text
    assert "the party wins with" not in text and re.search(r"(foes win|no end) with .*\+2/\+20", text)


def test_the_chains_of_a_group_whose_name_is_in_lower_case(no_drawing):
    Path("mine.toml").write_text(TWINS)
    changes = 'SCENARIO, HERO, CHAINS, STEPS = "mine.toml", "st. olaf", ["D4", "D12"], {"Melee": "D10"}'
    # A basic D8 has cost 14 points in all, and a D10 has cost 24.
    assert answer("03", changes).startswith("For 10 points, Melee D10: helps the party")


def test_the_pools_of_a_group_whose_name_is_in_lower_case(no_drawing):
    Path("mine.toml").write_text(TWINS)
    pools = run("04", 'SCENARIO, HERO, ARMOURS, MORE, TACTICS = "mine.toml", "st. olaf", ["none", "plate"], 9, []')
    toughness = ys.sheet("mine.toml").combatants[0]["toughness"]
    assert pools.variants["toughness +9"] == {'party."St. Olaf".toughness': toughness + 9}
    assert "toughness +9: helps the party" in pools.printed[-1]


def test_the_most_foes_are_found_among_every_number_and_not_only_the_charts(no_drawing):
    """He fells a rat in each round. With one rat more than there are rounds, the fight has no end."""
    Path("mine.toml").write_text(
        'system = "eldritch"\nrules.max_rounds = 6\nparty.Ida = { attack = "9", hit_points = 500 }\n'
        'foes.Rat = { count = 8, attack = "1", hit_points = 1 }'
    )
    danger = run("05", 'SCENARIO, GOAL, RUNS = "mine.toml", "party>=50%", 200')
    assert 6 not in danger.charted and "Rat ×6 is the last value" in danger.printed[-1]
    assert danger.end.title == "mine"


def test_the_most_foes_are_sought_beyond_twice_their_number(no_drawing):
    Path("mine.toml").write_text(
        'system = "eldritch"\nrules.max_rounds = 6\nparty.Ida = { attack = "9", hit_points = 500 }\n'
        'foes.Rat = { count = 2, attack = "1", hit_points = 1 }'
    )
    found = run("05", 'SCENARIO, GOAL, RUNS = "mine.toml", "party>=50%", 200')
    assert "Rat ×6 is the last value" in found.printed[-1] and "last value tried" not in found.printed[-1]
    assert found.charted[-1] > 6
    assert run("05", 'SCENARIO, GOAL, RUNS, MOST = "mine.toml", "party>=50%", 200, 11').charted == range(1, 12)


def test_a_house_rule_is_written_once_and_its_replay_shows_it(no_drawing):
    changed = 'TRAIT["settings"] = {"below": 2, "extra": 37}; OTHER_SETTINGS, RUNS = {}, 300'
    rule = run("06", f'SCENARIO = "mirror"; {changed}')
    before, after = map(int, re.search(r"my rule: .* from (\d+) to (\d+)", rule.printed[2]).groups())
    assert after - before == 37 and "my rule" in rule.shown.to_markdown()
    _, first, *others = code_cells(nbformat.read(ANALYSES[5], as_version=4))
    assert "below" in first.source and not [cell for cell in others if "below" in cell.source]


def test_a_house_rule_that_never_fires_is_said_not_to(no_drawing):
    rule = run("06", 'SCENARIO, OTHER_SETTINGS, RUNS = "mirror", {}, 300; TRAIT["settings"]["below"] = 0')
    assert "fired in none" in rule.shown


def test_the_prices_of_the_other_game(no_drawing):
    dearer = '{"rules.costs.skill": [0, 2, 4, 8, 16, 32, 64]}'
    prices = run("07", f'SCENARIO, HERO, BUDGET, OTHER_PRICES = "duel", "samurai", 16, {dearer}')
    worth, before, after = prices.printed[-1].split("\n")
    assert "Samurai" in worth and "16 points" in before and "16 points" in after
    assert before.partition(":")[2] != after.partition(":")[2]


@pytest.mark.parametrize(("scenario", "hero"), [("gegdin", "gegdin"), ("mine.toml", "st. olaf")])
def test_the_records_of_a_hero_or_a_group_whose_name_is_in_lower_case(scenario, hero, no_drawing):
    Path("mine.toml").write_text(TWINS)
    records = run("09", f"SCENARIO, HERO, RUNS = {scenario!r}, {hero!r}, 400")
    assert 0 < len(records.falls) < 400 and f"{len(records.falls)} of 400 fights" in records.printed[-1]


@pytest.mark.parametrize("number", ["03", "04", "07", "09"])
def test_a_hero_who_is_not_there_is_refused_by_name(number, no_drawing):
    with pytest.raises(ys.InputError, match=r"unknown hero 'Gegdn'.*Gegdin"):
        run(number, 'SCENARIO, HERO = "gegdin", "Gegdn"')


def test_a_playtest_of_his_own_fight_in_the_other_game(no_drawing):
    changes = 'SYSTEM, CHANGE, SCENARIOS, FIGHTS = "eldritch", {"party.*.traits.damage_resistance": 3}, ["mirror"], 0'
    assert "favours the party" in answer("10", changes)


def test_the_balance_of_ones_own_fight_in_the_other_game(no_drawing):
    changes = 'SYSTEM, GOALS, SCENARIOS, FIGHTS = "yarps", ["rounds>=+0.5"], ["bandits"], 0'
    assert answer("11", changes).startswith('"Hits to down at 3 (not 1)" is the smallest change')


def test_progress_leaves_nothing_and_a_mistake_shows_only_its_message(tmp_path):
    slow = (
        "import time; from yarps_sim.sampling.workers import *; list(Dispatcher(1).map([Job(time.sleep, (1,), 1)], 1));"
    )
    cells = [nbformat.v4.new_code_cell(source) for source in (slow, "import yarps_sim as ys; ys.fight('ambsh')")]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    (progress,), (error,) = (cell.outputs for cell in notebook.cells)
    assert progress.data == {}
    assert len(error.traceback) == 1 and "Did you mean 'ambush'" in error.traceback[0]


def test_lab_never_copies_over_a_users_file(yarps, monkeypatch):
    Path("mine").mkdir()
    Path("mine/01-tour.ipynb").write_text("my own")
    assert "10 notebooks copied, and 1 of yours" in yarps("lab", "mine", "--copy-only").out
    assert Path("mine/01-tour.ipynb").read_text() == "my own"
    monkeypatch.setattr(notebooks, "has_jupyter", lambda: False)
    assert 'pip install ".[lab]"' in yarps("lab").err
