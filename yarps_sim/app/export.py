"""Writing the page as a static site, in which the visitor's browser runs this same Python."""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from yarps_sim.app import html
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.output import write_files

# These three belong together: a release of Pyodide, its Python, and the platform that its wheels are built for.
PYODIDE, PYTHON, PLATFORM = "pyodide@314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
BUILT_FOR_THE_BROWSER = ("numpy>=2,<3", "pydantic>=2.8,<3")
PLAIN_PYTHON = ("et_xmlfile", "jinja2", "lark", "markupsafe", "openpyxl", "tomli_w", "tomlkit")  # as installed here
STATIC = ("page.css", "page.js", "site.js", "worker.js")
NOTICE = """This site carries yarps-sim, and Pyodide (Mozilla Public License 2.0, https://github.com/pyodide/pyodide)
with its build of Python. The licences of the Python libraries are inside python.zip, in their .dist-info folders.
"""


def _run(tool: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise RunError(f"{tool} could not fetch what the site needs. It said:\n{done.stderr.strip()[-600:]}")


def _pyodide(npm: str, folder: Path) -> dict[str, bytes]:
    _run("npm", [npm, "pack", PYODIDE, "--ignore-scripts"], folder)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        files = {name: archive.extractfile(f"package/{name}") for name in RUNTIME}
        # Not every host knows that .mjs is JavaScript.
        return {name.replace(".mjs", ".js"): file.read() for name, file in files.items() if file}


def _wheels(folder: Path) -> Iterator[tuple[str, bytes]]:
    target = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", PYTHON]
    _run("pip", [sys.executable, "-m", "pip", "download", *target, *BUILT_FOR_THE_BROWSER], folder)
    for wheel in sorted(folder.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if not name.endswith("/"))


def _installed() -> Iterator[tuple[str, bytes]]:
    for name in PLAIN_PYTHON:
        for file in distribution(name).files or ():
            if file.suffix not in (".so", ".pyd") and ".." not in file.parts and file.name != "direct_url.json":
                yield file.as_posix(), file.read_binary()
    package = html.HERE.parent
    for path in sorted(package.rglob("*")):
        if path.is_file() and path.suffix != ".ipynb":
            yield path.relative_to(package.parent).as_posix(), path.read_bytes()


def _python(folder: Path) -> bytes:
    """This package and its libraries, without what is only for building or testing them."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (*_wheels(folder), *_installed()):
            if "/tests/" not in name and not name.endswith((".pyc", ".pyi", ".a", ".h", ".c", ".pxd")):
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def export(site: Path, overwrite: bool = False) -> int:
    """Gives the site's size in bytes. Other files in the folder are left alone."""
    if site.exists() and not site.is_dir():
        raise InputError(f"{site} is a file. Give a folder for the site.")
    if (site / "index.html").exists() and not overwrite:
        raise InputError(f"{site} already holds a site. Choose another folder, or replace it with --force.")
    if not (npm := shutil.which("npm")):
        raise InputError("exporting needs npm, to fetch Pyodide. It comes with Node.js: https://nodejs.org")
    with tempfile.TemporaryDirectory() as folder:
        files = {f"pyodide/{name}": data for name, data in _pyodide(npm, Path(folder)).items()}
        files["python.zip"] = _python(Path(folder))
    sizes = {name: len(data) for name, data in files.items() if not name.endswith(".js")}
    files |= {name: (html.STATIC / name).read_bytes() for name in STATIC}
    files |= {
        "index.html": html.shell("site.js", sizes=sizes).encode(),
        "NOTICE.txt": NOTICE.encode(),
        ".nojekyll": b"",
    }
    write_files({site / name: data for name, data in files.items()}, overwrite)
    return sum(map(len, files.values()))
