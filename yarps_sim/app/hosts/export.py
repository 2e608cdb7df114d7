"""Writing the page as a static site, in which the visitor's browser runs this same Python."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from yarps_sim.app.views import html
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.safe_files import write_files

# These three belong together: a release of Pyodide, its Python, and the platform that its wheels are built for.
PYODIDE, PYTHON, PLATFORM = "pyodide@314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
WHEELS = {  # each with its SHA-256
    "annotated-types==0.9.0": "aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0",
    "numpy==2.6.0": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pydantic==2.14.4": "653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc",
    "pydantic-core==2.50.5": "b2910ec0fa5aeb9bef70156f2b79f4783978fdcfaa7b2f1b5d1814458d2e79a1",
    "typing-extensions==4.16.0": "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8",
    "typing-inspection==0.4.5": "bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39",
}
PLAIN_PYTHON = ("et_xmlfile", "jinja2", "lark", "markupsafe", "openpyxl", "tomli_w", "tomlkit")  # as installed here
NEVER_IMPORTED = ("numpy/f2py/", "numpy/testing/", "pydantic/v1/")
FOR_BUILDING = (".pyc", ".pyi", ".a", ".h", ".c", ".pxd")
STATIC = ("page.css", "page.js", "site.js", "worker.js", "LICENSE-Python.txt")
NOTICE = """This site carries yarps-sim, and Pyodide (Mozilla Public License 2.0, https://github.com/pyodide/pyodide)
with its build of CPython, whose licence is in LICENSE-Python.txt. CPython's standard library is compiled to bytecode.
The licences of the Python libraries are inside python.zip, in their .dist-info folders.
"""


def _run(doing: str, command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise RunError(f"{doing} failed. It said:\n{done.stderr.strip()[-600:]}")


def _fetch_pyodide(npm: str, folder: Path) -> None:
    _run("fetching Pyodide with npm", [npm, "pack", PYODIDE, "--ignore-scripts"], folder)
    package = next(folder.glob("*.tgz"))
    if hashlib.sha256(package.read_bytes()).hexdigest() != PYODIDE_SHA256:
        raise RunError(f"what npm fetched is not the {PYODIDE} that this release was tested with: its SHA-256 differs.")
    with tarfile.open(package) as archive:
        for name in RUNTIME:
            file = archive.extractfile(f"package/{name}")
            assert file
            (folder / name).write_bytes(file.read())


def pip_command(folder: Path) -> list[str | Path]:
    """This Python's pip. Where it has none, as under uv or pipx, one on the path, or else a new one in `folder`."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if on_the_path := shutil.which("pip3") or shutil.which("pip"):
        return [on_the_path]
    _run("making a pip, since none is installed,", [sys.executable, "-m", "venv", "with-pip"], folder)
    return [folder / "with-pip" / ("Scripts" if sys.platform == "win32" else "bin") / "python", "-m", "pip"]


def _wheels(folder: Path) -> Iterator[tuple[str, bytes]]:
    pins = "".join(f"{wheel} --hash=sha256:{digest}\n" for wheel, digest in WHEELS.items())
    (folder / "wheels.txt").write_text(pins, encoding="utf-8")
    target = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", PYTHON]
    command = [*pip_command(folder), "download", *target, "--no-deps", "--require-hashes", "-r", "wheels.txt"]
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
