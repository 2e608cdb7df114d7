"""`report`: a scenario or a study as a file that a reader can verify."""

import os
from collections.abc import Mapping
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import Table
from yarps_sim.base.output import check_free, write_files
from yarps_sim.base.version import VERSION
from yarps_sim.engine.draws import SCHEME
from yarps_sim.reporting.code import source_of
from yarps_sim.reporting.inputs import STUDY, gather
from yarps_sim.reporting.lookup import estimates
from yarps_sim.reporting.pages import Pages
from yarps_sim.reporting.study import Study, run_study
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.running.work import Options, Work

FORMAT = 1
MOST_STORED = 200  # estimates of each section, for a release with other dice to compare with
IN_DETAIL = ("combatants", "fallen", "coin", "foes", "readings")


def drawn_with() -> str:
    return f"matplotlib {version('matplotlib')}"


def where_to_run(options: Mapping[str, Any]) -> Table:
    return {key: options.get(key) for key in ("workers", "executor", "scheduler")}


def stored_figures(study: Study) -> dict[str, list[float]]:
    stored: dict[str, list[float]] = {}
    for name, figures in study.figures.items():
        headline = (
            (path, e) for path, e in estimates(figures, name) if not set(path.split(".")[1:]).intersection(IN_DETAIL)
        )
        stored |= {
            path: [round(e.value, 11), float(f"{e.half_width:.3g}")] for path, e in islice(headline, MOST_STORED)
        }
    return stored


def _code(study: Study) -> dict[str, str]:
    """Of the house rules written in Python that the inputs may name: shown, and never run."""
    code = {}
    for game in dict.fromkeys(rules.game for section in study.sections for rules in section.rulesets):
        for key, rule in game.book.rules.items():
            if key not in game.rules.model_fields and key in repr(study.figures).casefold():
                code[rule.name] = source_of(entry[1] for entry in rule.functions)
    return code


def report(
    source: Any,
    output: str | os.PathLike[str],
    *,
    readings: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> Listing:
    """Writes OUT.html, or OUT.md with its pictures and tables in a folder beside it."""
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm", ".md"):
        raise InputError(f"{path}: a report's file must end in .html or .md.")
    check_free(path, force)
    Work(**options)
    inputs = gather(source, options, readings)
    try:
        study = run_study(inputs, where_to_run(options))
    except InputError as error:
        if isinstance(source, str | os.PathLike) and error.source in ("", STUDY, *inputs):
            error.source = os.fspath(source)
        raise
    if failed := [f"\n  {claim.text} (found {claim.found})" for claim in study.claims if not claim.holds]:
        raise RunError(f"no report was written, because these claims are not shown to hold:{''.join(failed)}")
    folder = path.with_name(f"{path.stem}-files")
    stamp = {
        "format": FORMAT,
        "version": VERSION,
        "scheme": SCHEME,
        "drawn_with": drawn_with(),
        "folder": folder.name * (path.suffix.lower() == ".md"),
    }
    code = _code(study)
    pages = Pages(study, {**stamp, "inputs": inputs, "code": code, "figures": stored_figures(study)})
    files = {path: (pages.markdown() if stamp["folder"] else pages.html()).encode()}
    if len(files[path]) > limits.FILE_BYTES:
        raise InputError(f"the report would pass {limits.FILE_BYTES // 10**6} MB. Split the study, or write Markdown.")
    if stamp["folder"]:
        files |= {folder / picture.file: picture.png for picture in pages.pictures}
        files |= {folder / name: table for name, table in pages.tables().items()}
    write_files(files, force)
    lead = [
        f"Wrote {path}" + f", with its pictures and tables in {folder}" * (len(files) > 1) + ".",
        f"Check it with: yarps verify {path}" + " --plugin FILE.py" * bool(code),
    ]
    findings = Lines("", [part.verdict[0] for part in pages.parts if part.verdict])
    names = [str(file) for file in files]
    return Listing(
        Document(study.title, lead, [findings], f"yarps-sim {VERSION}"),
        {"files": names, "sections": study.figures},
        [{"file": name} for name in names],
    )
