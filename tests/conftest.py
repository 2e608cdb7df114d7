import gc
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings

from yarps_sim.cli.main import run
from yarps_sim.games.api.game import all_games
from yarps_sim.questions.shared.many_fights import memory

gc.set_threshold(50_000)  # as on the command line, since compiling a fight makes many objects and little garbage

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def yarps(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return command


@pytest.fixture(autouse=True, scope="session")
def cache_folder(tmp_path_factory):
    """In place of the user's, for this process and any that it starts."""
    os.environ["YARPS_CACHE_DIR"] = str(folder := tmp_path_factory.mktemp("cache"))
    return folder


@pytest.fixture(autouse=True)
def forget_the_tuning(cache_folder):
    """A test may patch what makes up or plays the fights, which no key of the cache knows."""
    yield
    memory.in_this_process.clear()
    shutil.rmtree(cache_folder, ignore_errors=True)


@pytest.fixture(autouse=True)
def forget_house_rules():
    books = [game.book for game in all_games()]
    before = [dict(book.rules) for book in books]
    yield
    for book, rules in zip(books, before, strict=True):
        book.rules = rules
