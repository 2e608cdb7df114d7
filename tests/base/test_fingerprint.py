"""The build's digest covers every file of the program, wherever it lies."""

import shutil

import pytest

from yarps_sim.base.fingerprint import PACKAGE, build, digest


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.parametrize("name", ["report.html", "report.md", "released.toml", "*.csv", "version.py"])
def test_a_changed_file_makes_another_build_even_after_its_folder_has_moved(package, name):
    file = next(package.rglob(name))
    moved = file.parent.rename(package / "elsewhere") / file.name
    assert digest(package) == build()
    moved.write_bytes(moved.read_bytes() + b" ")
    assert digest(package) != build()


def test_what_differs_between_installations_does_not_count(package):
    for name in (".DS_Store", "cached.pyc", "tour.ipynb"):
        (package / name).write_bytes(b"\xff")
    template = next(package.rglob("report.md"))
    template.write_bytes(b"\r\n".join(template.read_bytes().splitlines()) + b"\r\n")
    assert digest(package) == build()
