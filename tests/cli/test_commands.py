"""The commands, their output, and how they fail."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import yarps_sim as ys
from yarps_sim.results.drawing import picture

YARPS = [sys.executable, "-m", "yarps_sim"]
COMMANDS = {
    "fight ambush --runs 1e3": "method runs seed outcomes defeat wipe any_down any_death danger rounds combatants",
    "fight long-day --runs 500": "outcomes encounters",
    "fight duel --readings": "readings",
    "replay coven --worst --runs 200": "events",
    "sheet gegdin": "combatants",
    "roll 2d6 --vs d12": "mean sd pmf win tie lose",
    "roll -1 + d4": "pmf",
    "check Good Very Hard": "success",
    "check Good Difficult": "success",
    "check D6 --vs D4": "success",
    "train Good Great": "weeks months",
    "table yarps": "cells",
    "rules eldritch": "rules",
    "rules yarps --set rules.table.0=6": "rules",
    "compare duel --variant rules.table.1=6 --variant foes.Ronin.armour=full": "baseline variants",
    "sweep duel --vary foes.Ronin.count=1..4 --vary party.Samurai.armour=light,full": "cells",
    "tune duel --vary foes.Ronin.count=1..3 --goal defeat<=30% --readings": "value result",
    "adjust duel --goal defeat<=10%": "goal status baseline suggestions",
    "tactics bandits --runs 300": "changes words careless usual best choices unused",
    "weights duel --for party.Samurai": "purchases",
    "builds yarps --budget 20": "builds matrix complete",
}


@pytest.mark.parametrize(("command", "keys"), COMMANDS.items())
def test_every_command_in_every_form(yarps, command, keys):
    assert set(keys.split()) <= json.loads(yarps(*command.split(), "--json").out).keys()
    assert f"yarps-sim {ys.__version__}" in yarps(*command.split(), "--markdown").out.splitlines()[-1]
    ran = yarps(*command.split(), "--csv", "out.csv")
    assert (ran.code, ran.err) == (0, "") and "yarps-sim" in ran.out
    with open("out.csv", encoding="utf-8-sig") as file:
        assert "yarps-sim" in next(csv.DictReader(file))["source"]


def test_every_chart_and_frame_of_every_answer():
    results = [
        ys.fight("coven", runs=300),
        ys.fight("long-day", runs=300),
        ys.fight("bandits", readings=True),
        ys.roll("7"),
        ys.check("Good", "Hard"),
        ys.table("erp"),
        ys.compare(["duel", "bandits"], ["rules.table.1=6"]),
        ys.weights("duel"),
        ys.builds("yarps", 20),
        ys.sweep("duel", ["foes.Ronin.count=1..4", "party.*.armour=light,full"]),
        ys.adjust("duel", "Samurai.down<=10%"),
        ys.tune("duel", "foes.Ronin.count=1..3", "danger<=hard"),
    ]
    for result in results:
        for name in result.tables():
            assert len(result.to_frame(name)) > 0
        for kind in list(result.charts())[:5]:
            assert picture(result.chart(kind), result.footer, dpi=30).startswith(b"\x89PNG")
        assert "<table>" in result._repr_html_()


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_a_chart_is_saved_but_never_over_a_file(yarps, name, start):
    assert yarps("roll", "d6", "--plot", name).code == 0 and Path(name).read_bytes().startswith(start)
    Path(name).write_text("mine")
    assert (yarps("roll", "d6", "--plot", name).code, Path(name).read_text()) == (2, "mine")
    assert yarps("roll", "d6", "--plot", name, "--force").code == 0 and Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fight ambsh", "Did you mean 'ambush'"),
        ("fight . ", "is a folder"),
        ("fight eldritch-party", "nobody stands"),
        ("fight ambush --runs 0", "above 0"),
        ("fight ambush --runs 1.000", "above 0"),
        ("fight ambush --precision 1", "0.1%"),
        ("fight ambush --exact --runs 9", "one or the other"),
        ("fight ambush --set count", "PATH=VALUE"),
        ("fight ambush --workers 0", "workers"),
        ("fight duel --rules ambush", "different games"),
        ("fight ambush --plot a.gif", ".png"),
        ("check Good", "--vs"),
        ("check Goood Hard", "Did you mean 'Good'"),
        ("sweep orcs --vary foes.Orc.count=1..400 --vary foes.Orc.hit_points=1..400", "100,000 cells"),
        ("sweep orcs --vary foes.Orc.hit_points=1..999999999999", "limit is 100,000"),
        ("tune orcs --vary foes.Orc.count=1..4 --goal defeat<=5", "5%"),
        ("builds eldritch", "--budget"),
        ("verify missing.html", "no such file"),
        ("examples nothing", "unknown example"),
    ],
)
def test_bad_input_exits_2_with_a_message(yarps, command, message):
    ran = yarps(*command.split())
    assert (ran.code, ran.out) == (2, "") and message in ran.err


def test_files_past_the_limits_are_refused(yarps):
    for text, message in [
        ("#" * 10_000_001, "10 MB"),
        ("a = " + "[" * 5000, "too deeply"),
        ("a." * 50_000 + "a = 1", "too deeply"),
        ("weapon = axe", "straight quotes"),
        ("[foes.Orc]\n[foes.Orc chief]", "a name with a space"),
        ('[foes."Orc chief"]\n[foes."Orc chief"]  # once more', "given twice"),
    ]:
        Path("big.toml").write_text(text)
        assert message in yarps("fight", "big.toml").err


def test_just_under_the_limits_it_works():
    assert len(ys.fight("orcs", set={"foes.Orc.count": 496}, runs=50).combatants) == 500
    slow = {"rules.max_rounds": 10_000, "party.Hero.toughness": 1_000_000, "foes.Rival.toughness": 1_000_000}
    assert ys.fight("mirror", set=slow, runs=1).rounds.median == 10_000
    assert ys.roll("(" * 50 + "d6" + ")" * 50).mean == 3.5


def test_a_fight_loads_no_heavy_library():
    code = (
        "import sys; from yarps_sim.cli.main import run; run(['fight', 'ambush', '--runs', '99']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert not {b"pandas", b"matplotlib", b"scipy"} & set(loaded) and b"numpy" in loaded


def test_a_terminal_that_is_not_utf8():
    ran = subprocess.run(
        [*YARPS, "fight", "duel"], capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert (ran.returncode, ran.stderr) == (0, b"") and ran.stdout.decode("ascii").startswith("Deadly")


def test_a_failed_write_leaves_no_file_and_keeps_the_answer(yarps, monkeypatch):
    def full(path, data):
        with open(path, "wb") as file:
            file.write(data[:10])
        raise OSError(28, "No space left on device")

    Path("file").write_text("")
    assert "cannot write" in yarps("fight", "duel", "--csv", "file/out.csv").err
    monkeypatch.setattr(Path, "write_bytes", full)
    ran = yarps("fight", "duel", "--csv", "out.csv")
    assert ran.code == 1 and "No space left" in ran.err and "Deadly" in ran.out and os.listdir() == ["file"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_full_disk_and_a_closed_pipe(form):
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*YARPS, "fight", "duel", *form], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (1, "yarps: cannot write the answer: No space left on device.\n")
    with subprocess.Popen(
        [*YARPS, "fight", "duel", *form], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
@pytest.mark.parametrize(
    ("fault", "code", "message"), [("interrupt", 130, "interrupted"), ("kill", 1, "a worker stopped")]
)
def test_ctrl_c_and_a_killed_worker_leave_nothing_behind(tmp_path, fault, code, message):
    command = [*YARPS, "fight", "ambush", "--runs", "1e11", "--workers", "2", "--csv", "out.csv"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            parent, deadline = psutil.Process(process.pid), time.monotonic() + 60
            while len(busy := [child for child in parent.children() if child.cpu_times().user > 1]) < 2:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            children = parent.children(recursive=True)
            os.killpg(process.pid, signal.SIGINT) if fault == "interrupt" else busy[0].kill()
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == code and message in errors and len(errors.splitlines()) == 1
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=3)[1])
    assert not list(tmp_path.iterdir())


def test_an_example_is_saved_as_a_file_that_runs_and_replaces_none_unasked(yarps, tmp_path):
    mine = tmp_path / "mine.toml"
    assert yarps("examples", "ambush", "-o", mine).out == f"Wrote {mine}.\n"
    assert mine.read_bytes() == ys.examples("ambush").encode() and ys.load(mine).schedule == ys.load("ambush").schedule
    again = yarps("examples", "duel", "-o", mine)
    assert again.code == 2 and "already exists" in again.err and ys.load(mine).schedule == ys.load("ambush").schedule
    assert (
        yarps("examples", "duel", "-o", mine, "--force").code == 0
        and ys.load(mine).schedule == ys.load("duel").schedule
    )
    assert "say which example" in yarps("examples", "-o", tmp_path / "other.toml").err
    assert list(tmp_path.iterdir()) == [mine]


@pytest.mark.parametrize("command", ["", "fight", "check", "verify", "examples", "app"])
def test_help_shows_no_value_beside_a_flag(yarps, command):
    shown = yarps(*command.split(), "--help").out
    assert "Show this message" in shown and "bool" not in shown.lower()


def test_a_command_that_writes_a_file_checks_its_name_before_the_work(yarps):
    assert yarps("card", "duel").code == 2
    ran = yarps("prices", "yarps", "-o", "a.csv", "--csv", "a.csv")
    assert ran.code == 2 and "same file" in ran.err and os.listdir() == []
