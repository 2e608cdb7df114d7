"""Commands that open a browser."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer
from typer import Argument, Option

from yarps_sim.base.errors import InputError

PORTS = range(8642, 8662)  # a browser keeps work for each address, so the same one is tried first every time


def _serve(file: str | None, port: int | None, opens_browser: bool) -> None:
    import webbrowser

    from yarps_sim.app.drafts.opening import open_file
    from yarps_sim.app.hosts.folder import Folder
    from yarps_sim.app.hosts.server import Server

    folder = Folder(".")
    if file:
        file = Path(os.path.relpath(os.path.realpath(file), folder.path)).as_posix()
        open_file(file, folder.read)  # so that one that cannot be opened is refused here
    for number in PORTS if port is None else [port]:
        try:
            server = Server(folder, number, file)
            break
        except OSError as error:
            problem = f"cannot listen on port {number}: {error.strerror}. Choose another, with --port."
    else:
        raise InputError(problem)
    with server, suppress(KeyboardInterrupt):
        print(
            f"The page is at {server.address}\nIt opens and saves files in {folder.path}. Ctrl+C stops it.", flush=True
        )
        if opens_browser:
            Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.serve_forever()


def app(
    file: Annotated[str | None, Argument(help="A scenario in this folder, or a bundled example.")] = None,
    export: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the page as a static site. This needs Node.js.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a site that is already there.")] = False,
    port: Annotated[int | None, Option(min=0, max=65535, help="By default the first free one from 8642.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Opens the GM's page in your browser."""
    if export is None:
        _serve(file, port, not no_browser)
        return
    if file:
        raise InputError("a site holds no scenario of yours. Export it alone, and share the fight as a link.")
    from yarps_sim.app.hosts.export import export as write_site

    print("Fetching Python for the browser, and compiling for it...", flush=True)
    print(f"{export}: a site of {write_site(export, force) / 1e6:.0f} MB. Any static host can serve it.")


def lab(
    folder: Annotated[Path, Argument(help="Where the notebooks go.")] = Path("yarps-notebooks"),
    copy_only: Annotated[bool, Option("--copy-only", help="Do not open JupyterLab.")] = False,
    port: Annotated[int | None, Option(min=0, max=65535, help="By default the first free one from 8888.")] = None,
) -> None:
    """Copies the notebooks, never over a file of yours, and opens JupyterLab."""
    from yarps_sim.lab.notebooks import copy_notebooks, has_jupyter, open_lab

    if not copy_only and not has_jupyter():
        raise InputError(
            "JupyterLab is not installed. In the project's folder, run: "
            'pip install ".[lab]" (the extra is yarps-sim[lab]).'
        )
    copied, kept = copy_notebooks(folder)
    yours = f", and {kept} of yours left as they are" if kept else ""
    print(f"{folder}: {copied} notebooks copied{yours}.", flush=True)
    if not copy_only:
        raise typer.Exit(open_lab(folder, port))
