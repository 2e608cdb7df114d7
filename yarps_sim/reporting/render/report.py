"""`report`: a scenario or a study as a file that a reader can verify."""

import os
import re
from pathlib import Path
from typing import Any, Unpack

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.fingerprint import build
from yarps_sim.base.safe_files import check_free, write_files
from yarps_sim.base.version import VERSION
from yarps_sim.engine.runtime.draws import SCHEME
from yarps_sim.reporting.render.pages import Pages, drawn_with
from yarps_sim.reporting.render.stamp import FORMAT, Stamp, stored_figures
from yarps_sim.reporting.study.collect_inputs import gather
from yarps_sim.reporting.study.inputs import STUDY, Inputs
from yarps_sim.reporting.study.inputs_read import as_read
from yarps_sim.reporting.study.sections import Study, answer, read_questions, study_in, tell
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.sampling.work import Options, Work


def check_output(path: Path, force: bool) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".md"):
        raise InputError(f"{path}: a report's file must end in .html or .md.")
    check_free(path, force)


def write_report(study: Study, inputs: Inputs, path: Path, force: bool) -> list[Path]:
    is_markdown, folder = path.suffix.lower() == ".md", path.with_name(f"{path.stem}-files")
    stamp = Stamp.model_construct(
        format=FORMAT,
        version=VERSION,
        build=build(),
        scheme=SCHEME,
        drawn_with=drawn_with(study),
        folder=folder.name if is_markdown else "",
        inputs=as_read(inputs, (section.question.reads for section in study.sections)),
        code=study.code,
        figures=stored_figures(study.sections),
    )
    pages = Pages(study, stamp)
    files = {path: (pages.markdown() if is_markdown else pages.html()).encode()}
    if len(files[path]) > limits.FILE_BYTES:
        raise InputError(f"the report would pass {limits.FILE_BYTES // 10**6} MB. Split the study, or write Markdown.")
    if is_markdown:
        files |= {folder / picture.file: picture.png for picture in pages.pictures}
        files |= {folder / name: table for name, table in pages.tables().items()}
    write_files(files, force)
    return list(files)


def as_typed(path: Path) -> str:
    """A path for a command line, in double quotes if it needs them."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'


def report(
    source: Any,
    output: str | os.PathLike[str],
    *,
    readings: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> Listing:
    """Write a report that a reader can verify.

    Args:
        source: A scenario or a study: a file, the name of a bundled example, a dict, or a `Scenario`.
        output: The file to write: OUT.html, or OUT.md, whose pictures and tables go in a folder beside it.
        readings: Ask again under each other ruling and tactic, in every section that can.
        force: Replace files that exist.
        **options: The options of `fight`. `set` and `rules` are added to a study's; the others replace its values.

    Example:
        >>> import yarps_sim as ys
        >>> study = {"sections": {"main": {"command": "fight", "scenario": "duel", "charts": []}}}
        >>> ys.report(study, "duel.html").files
        ['duel.html']
    """
    path = Path(output)
    check_output(path, force)
    Work(**options)  # refuses a bad option before it is written into the study
    inputs = gather(source, options, readings)
    try:
        table = study_in(inputs)
        running = {key: options.get(key) for key in ("workers", "executor", "scheduler")}
        study = tell(table, [answer(question, running) for question in read_questions(table, inputs)], is_new=True)
    except InputError as error:
        if isinstance(source, str | os.PathLike) and error.source in ("", STUDY, *inputs):
            error.source = os.fspath(source)
        raise
    if failed := [f"\n  {claim.text} (found {claim.found})" for claim in study.claims if not claim.holds]:
        raise RunError(f"no report was written, because these claims are not shown to hold:{''.join(failed)}")
    files = write_report(study, inputs, path, force)
    beside = f", with its pictures and tables in {files[-1].parent}" if len(files) > 1 else ""
    plugin = " --plugin FILE.py" if study.code else ""
    lead = [f"Wrote {path}{beside}.", f"Check it with: yarps verify {as_typed(path)}{plugin}"]
    verdicts = (section.result.document().verdict for section in study.sections if section.result)
    figures = {section.name: section.result.to_dict() for section in study.sections if section.result}
    names = [str(file) for file in files]
    return Listing(
        Document(study.title, lead, [Lines("", [lines[0] for lines in verdicts if lines])], f"yarps-sim {VERSION}"),
        {"files": names, "sections": figures},
        [{"file": name} for name in names],
    )
