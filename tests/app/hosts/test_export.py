import subprocess

import pytest

from yarps_sim.app.hosts import export
from yarps_sim.base.errors import RunError


def test_a_pip_is_made_where_there_is_none(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert str(tmp_path) in subprocess.check_output([*export.pip_command(tmp_path), "--version"], text=True)


def test_another_pyodide_than_the_pinned_one_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "_run", lambda *_: (tmp_path / "pyodide.tgz").write_bytes(b"other"))
    with pytest.raises(RunError, match="SHA-256 differs"):
        export._fetch_pyodide("npm", tmp_path)
