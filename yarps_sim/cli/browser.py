"""Commands that open a browser."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from yarps_sim.base.errors import InputError

commands = typer.Typer()


@commands.command()
def lab(
    folder: Annotated[Path, Argument(help="Where the notebooks go.")] = Path("yarps-notebooks"),
    copy_only: Annotated[bool, Option("--copy-only", help="Do not open JupyterLab.")] = False,
) -> None:
    """Copies the notebooks, never over a file of yours, and opens JupyterLab."""
    from yarps_sim.lab.notebooks import copy_notebooks, has_jupyter, open_lab

    if not copy_only and not has_jupyter():
        raise InputError(
            "JupyterLab is not installed. In the project's folder, run: "
            'pip install ".[lab]" (the extra is yarps-sim[lab]).'
        )
    copied, kept = copy_notebooks(folder)
    print(
        f"{folder}: {copied} notebooks copied" + f", and {kept} of yours left as they are" * bool(kept) + ".",
        flush=True,
    )
    if not copy_only:
        raise typer.Exit(open_lab(folder))
