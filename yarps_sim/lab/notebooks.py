"""Copying the notebooks to a user's folder, and opening JupyterLab there."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from yarps_sim.base.safe_files import write_files


def notebooks() -> list[Path]:
    """A wheel carries them inside the package; a checkout has them at its top."""
    inside = Path(__file__).with_name("bundled")
    return sorted((inside if inside.is_dir() else Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def copy_notebooks(folder: Path) -> tuple[int, int]:
    """How many were copied, and how many were there already."""
    new = {folder / path.name: path.read_bytes() for path in notebooks() if not (folder / path.name).exists()}
    write_files(new)
    return len(new), len(notebooks()) - len(new)


def has_jupyter() -> bool:
    return all(map(find_spec, ("jupyterlab", "anywidget")))


def open_lab(folder: Path, port: int | None = None) -> int:
    command = [sys.executable, "-m", "jupyterlab", "-y", notebooks()[0].name]
    if port is not None:
        command += [f"--port={port}", "--ServerApp.port_retries=0"]  # or it would quietly take another
    with subprocess.Popen(command, cwd=folder) as lab:
        try:
            return lab.wait()
        finally:
            lab.terminate()
            lab.wait()
