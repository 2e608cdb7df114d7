"""No output replaces a file that its question read, unless it keeps all that the file said."""

import pickle
import tomllib
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim.sampling.workers import Dispatcher

FIGHT = 'include = ["heroes.toml"]\nrosters = ["foes.csv"]\n[foes.Thug]\n'
FILES = {
    "mine.toml": FIGHT,
    "heroes.toml": 'include = ["yarps-party"]\n',
    "foes.csv": "name,combat_skill\nThug,Fair\n",
    "house.toml": "[rules]\nmax_rounds = 40\n",
    "more.toml": "[foes.Thug]\ncount = 2\n",
    "study.toml": '[sections.a]\ncommand = "fight"\nscenario = "mine.toml"\ncharts = []\n',
    "plugin.py": "pass\n",
}
LINKS = {"link.toml": "mine.toml", "link.png": "heroes.toml", "link.html": "mine.toml", "study.md": "study.toml"}
BALANCE = "balance yarps bandits --fights 0 --runs 200 --workers 1 --vary rules.hits_to_down=1..3 --goal rounds>=+0.5"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    for name, target in LINKS.items():
        Path(name).symlink_to(target)
    Path("hard.toml").hardlink_to("mine.toml")


def check_nothing_is_lost():
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    "command",
    [
        *(f"tactics mine.toml -o {name}" for name in ("mine.toml", "link.toml", "hard.toml", "nowhere/../mine.toml")),
        "tactics link.toml -o mine.toml",
        "tactics mine.toml --csv mine.toml",
        "fight mine.toml --csv heroes.toml",
        "fight mine.toml --csv foes.csv",
        "fight mine.toml --plot link.png",
        "fight mine.toml --rules house.toml --csv house.toml",
        "fight mine.toml --plugin plugin.py --csv plugin.py",
        "compare mine.toml --variant more.toml --csv more.toml",
        "records mine.toml -o foes.csv",
        "card mine.toml -o link.html",
        "report study.toml -o study.md",
        "report study.toml -o link.html",
        "balance yarps mine.toml --goal rounds<=5 -o mine.toml",
        "prices yarps --rules house.toml --csv house.toml",
    ],
)
def test_a_command_is_refused_before_its_work(yarps, monkeypatch, command):
    monkeypatch.setattr(Dispatcher, "map", lambda *_, **__: pytest.fail("the work began"))
    ran = yarps(*command.split(), "--force")
    assert (ran.code, ran.out) == (2, "") and "the question reads this file" in ran.err
    check_nothing_is_lost()


def test_a_path_through_a_missing_folder_needs_force_too(yarps):
    assert "already exists" in yarps("roll", "d6", "--csv", "nowhere/../house.toml").err
    assert "the same file" in yarps("roll", "d6", "--csv", "a.png", "--plot", "nowhere/../a.png").err
    check_nothing_is_lost()


def test_a_report_is_not_replaced_by_its_own_check(yarps):
    ys.report("study.toml", "out.html", runs=100)
    written = Path("out.html").read_bytes()
    assert "the question reads this file" in yarps("verify", "out.html", "-o", "out.html", "--force").err
    assert Path("out.html").read_bytes() == written


def test_rules_are_replaced_only_by_rules_that_keep_them(yarps):
    again = [*BALANCE.split(), "--rules", "house.toml", "-o", "house.toml", "--force"]
    Path("house.toml").write_text('system = "yarps"\n[rules]\n"Max rounds" = 40\nhits_to_down = 2\n')
    assert yarps(*again).code == 0
    assert ys.load("bandits").overlay("house.toml").ruleset.rules.max_rounds == 40
    assert tomllib.loads(Path("house.toml").read_text())["rules"]["hits_to_down"] == 3

    Path("house.toml").write_text(described := 'description = "Ours"\n[rules]\nmax_rounds = 40\n')
    ran = yarps(*again)
    assert ran.code == 2 and "the question reads this file" in ran.err and "hits_to_down" in ran.out
    assert Path("house.toml").read_text() == described


@pytest.mark.parametrize("given", [str, ys.load])
def test_python_is_refused_too(given):
    few = {"runs": 100, "workers": 1, "rules": "house.toml"}
    plan, records = ys.tactics(given("mine.toml"), **few), ys.records(given("mine.toml"), **few)
    study = {"sections": {"a": {"command": "fight", "scenario": given("mine.toml"), "charts": []}}}
    for write in (
        *(lambda name=name: plan.save(name, force=True) for name in ("mine.toml", "heroes.toml", "house.toml")),
        lambda: records.save("foes.csv", force=True),
        lambda: ys.card(given("mine.toml"), "link.html", force=True, **few),
        lambda: ys.report(study, "link.html", force=True, **few),
    ):
        with pytest.raises(ys.InputError, match="the question reads this file"):
            write()
    check_nothing_is_lost()


def test_a_file_that_only_another_question_read_can_be_replaced():
    ys.fight("mine.toml", rules="more.toml", runs=100)
    plan = ys.tactics("mine.toml", runs=100, workers=1)
    plan.save("more.toml", force=True)
    assert Path("more.toml").read_text() == plan.to_toml()


def test_a_question_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(ys.fight)) is ys.fight
