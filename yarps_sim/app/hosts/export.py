"""Writing the page as a static site, in which the visitor's browser runs this same Python."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from yarps_sim.app.views import html
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.safe_files import write_files

# These three belong together: a release of Pyodide, its Python, and the platform that its wheels are built for.
PYODIDE, PYTHON, PLATFORM = "pyodide@314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
BUILT_FOR_THE_BROWSER = ("numpy>=2,<3", "pydantic>=2.8,<3")
PLAIN_PYTHON = ("et_xmlfile", "jinja2", "lark", "markupsafe", "openpyxl", "tomli_w", "tomlkit")  # as installed here
NEVER_IMPORTED = ("numpy/f2py/", "numpy/testing/", "pydantic/v1/")
FOR_BUILDING = (".pyc", ".pyi", ".a", ".h", ".c", ".pxd")
STATIC = ("page.css", "page.js", "site.js", "worker.js")
NOTICE = """This site carries yarps-sim, and Pyodide (Mozilla Public License 2.0, https://github.com/pyodide/pyodide)
with its build of Python. The licences of the Python libraries are inside python.zip, in their .dist-info folders.
"""


def _run(doing: str, command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise RunError(f"{doing} failed. It said:\n{done.stderr.strip()[-600:]}")


def _fetch_pyodide(npm: str, folder: Path) -> None:
    _run("fetching Pyodide with npm", [npm, "pack", PYODIDE, "--ignore-scripts"], folder)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        for name in RUNTIME:
            file = archive.extractfile(f"package/{name}")
            assert file
            (folder / name).write_bytes(file.read())


def _wheels(folder: Path) -> Iterator[tuple[str, bytes]]:
    target = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", PYTHON]
    command: list[str | Path] = [sys.executable, "-m", "pip", "download", *target, *BUILT_FOR_THE_BROWSER]
    _run("fetching numpy and pydantic with pip", command, folder)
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


def _pack_python(folder: Path) -> None:
    """This package and its libraries, without what is only for building or testing them."""
    with zipfile.ZipFile(folder / "python.zip", "w") as archive:
        for name, data in (*_wheels(folder), *_installed()):
            if "/tests/" not in name and not name.startswith(NEVER_IMPORTED) and not name.endswith(FOR_BUILDING):
                archive.writestr(zipfile.ZipInfo(name), data)


def _python_files(npm: str, node: str) -> dict[str, bytes]:
    """All that the browser needs to run this package, by their names on the site."""
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        _fetch_pyodide(npm, folder)
        _pack_python(folder)
        script = html.STATIC / "precompile.mjs"
        _run("compiling with Node.js", [node, script, folder, "python.zip", "python_stdlib.zip"], folder)
        # Not every host knows that .mjs is JavaScript.
        files = {f"pyodide/{name.replace('.mjs', '.js')}": (folder / name).read_bytes() for name in RUNTIME}
        return files | {"python.zip": (folder / "python.zip").read_bytes()}


def export(site: Path, overwrite: bool = False) -> int:
    """Write the site, and return its size in bytes. Other files in the folder are left alone."""
    if site.exists() and not site.is_dir():
        raise InputError(f"{site} is a file. Give a folder for the site.")
    if (site / "index.html").exists() and not overwrite:
        raise InputError(f"{site} already holds a site. Choose another folder, or replace it with --force.")
    npm, node = shutil.which("npm"), shutil.which("node")
    if not npm or not node:
        raise InputError("exporting needs Node.js and its npm, to fetch and run Pyodide: https://nodejs.org")
    files = _python_files(npm, node)
    sizes = {name: len(data) for name, data in files.items() if not name.endswith(".js")}
    files |= {name: (html.STATIC / name).read_bytes() for name in STATIC}
    files |= {
        "index.html": html.shell("site.js", sizes=sizes).encode(),
        "NOTICE.txt": NOTICE.encode(),
        ".nojekyll": b"",
    }
    write_files({site / name: data for name, data in files.items()}, overwrite)
    return sum(map(len, files.values()))
