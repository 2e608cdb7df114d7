"""`verify`: rerun a report from its inputs, and compare the result with it. No code in the report is run."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold
from yarps_sim.base.safe_files import write_files
from yarps_sim.base.version import VERSION
from yarps_sim.games.api.game import all_games
from yarps_sim.reporting.render.report import as_typed, check_output, write_report
from yarps_sim.reporting.render.stamp import Stamp, read_stamp, stored_figures
from yarps_sim.reporting.study.inputs import STUDY, Inputs
from yarps_sim.reporting.study.sections import AskedQuestion, Section, Study, answer, read_question, study_in, tell
from yarps_sim.reporting.verify.compare_claims import carried_over
from yarps_sim.reporting.verify.compare_figures import check_figures, confirm_figures
from yarps_sim.reporting.verify.compare_rendering import check_page
from yarps_sim.reporting.verify.estimate_work import bounded
from yarps_sim.reporting.verify.findings import Findings, NotConfirmed
from yarps_sim.reporting.verify.verdict import verdict, with_notice
from yarps_sim.results.listing import Listing
from yarps_sim.scenarios.files.finding import failure, read_text
from yarps_sim.scenarios.files.write_toml import to_toml


@dataclass(frozen=True)
class Rerun:
    study: Table
    sections: list[Section]
    refusals: dict[str, str]  # by section, why this release cannot answer what another did


def _lacks_a_plugin(stamp: Stamp) -> bool:
    return not all(any(fold(name) in game.book.rules for game in all_games()) for name in stamp.code)


def _only_words(name: str, table: Table) -> Section:
    words = {key: value for key, value in table.items() if fold(key) in ("title", "text", "expect")}
    return Section(AskedQuestion(name, words))


def _rerun(stamp: Stamp, inputs: Inputs, running: Mapping[str, Any], no_limit: bool, reseed: int = 0) -> Rerun:
    study, questions, answers, refusals = study_in(inputs), [], {}, {}

    @contextmanager
    def noting_refusal(name: str) -> Iterator[None]:
        """A section of another release that is now refused does not keep the rest from being checked."""
        try:
            yield
        except InputError as error:
            if stamp.is_this_release or _lacks_a_plugin(stamp):
                raise
            refusals[name] = error.problem

    with bounded(not no_limit) as meter:
        for name, table in study["sections"].items():
            with noting_refusal(name):
                questions.append(read_question(name, table, study, inputs))
        meter.look_ahead(questions)
        for question in questions:
            meter.begin_section(question)
            with noting_refusal(question.name):
                answers[question.name] = answer(question, running, reseed)
    sections = [answers.get(name) or _only_words(name, table) for name, table in study["sections"].items()]
    return Rerun(study, sections, refusals)


def _failed_claims(study: Study, dice: str) -> list[str]:
    failed = (claim for claim in study.claims if not claim.holds)
    return [f"The claim {claim.text} is not shown to hold{dice}: found {claim.found}." for claim in failed]


def _check(path: Path, text: str, stamp: Stamp, rerun: Rerun, findings: Findings) -> Table:
    """Compare a report with its rerun. Return the study without the claims and braces that no longer work."""
    for name, why in rerun.refusals.items():
        findings.not_confirmed.append(NotConfirmed(f"The section {name}", "answered", f"refused: {why}"))
    if stamp.is_this_release:
        check_figures(stamp.figures, rerun.sections, stamp.is_ours, findings)
    else:
        confirm_figures(stamp.figures, rerun.sections, findings)
    if stamp.is_ours:
        study = tell(rerun.study, rerun.sections)
        findings.refute(*_failed_claims(study, ""))
        if stamp.figures.keys() != stored_figures(rerun.sections).keys():
            findings.problems.append("Its stored figures are not those of its study.")
        carried = carried_over(rerun.study, rerun.sections, True, Findings())
    else:
        carried = carried_over(rerun.study, rerun.sections, stamp.is_this_release, findings)
        study = tell(carried, rerun.sections)
    if stamp.is_this_release:
        check_page(path, text, stamp, study, findings)
        read = {name for section in rerun.sections for name in section.question.reads.files}
        for name in sorted(stamp.inputs.keys() - {STUDY, *read}):
            findings.leave("some inputs", f"It shows {name}, which no section uses.")
    else:
        findings.leave(
            "its text, tables and charts",
            f"yarps-sim {stamp.version} wrote it, and each release has its own words and dice. So only the figures "
            "stored at its end were compared, the simulated ones statistically.",
        )
    if stamp.is_newer:
        findings.notes.append(f"This is yarps-sim {VERSION}. Upgrade it before you judge a newer report.")
    return carried


def _check_on_other_dice(stamp: Stamp, carried: Table, other: Rerun, findings: Findings) -> None:
    again = Findings()
    if stamp.is_this_release:
        check_figures(stamp.figures, other.sections, False, again)
        again.refute(*_failed_claims(tell(carried, other.sections), " on other dice"))
    else:
        confirm_figures(stamp.figures, other.sections, again)
        carried_over(carried, other.sections, False, again)
    listed_already = {one.name for one in findings.not_confirmed}
    findings.not_confirmed += [one for one in again.not_confirmed if one.name not in listed_already]
    findings.problems += again.problems
    findings.false_claims += again.false_claims


def _write_afresh(study: Table, sections: list[Section], inputs: Inputs, path: Path, force: bool) -> None:
    answered = {section.name: section for section in sections}
    every = [answered.get(name) or Section(AskedQuestion(name, table)) for name, table in study["sections"].items()]
    write_report(tell(study, every), {**inputs, STUDY: to_toml(study)}, path, force)


def verify(
    file: str | os.PathLike[str],
    *,
    fresh: bool = False,
    extract: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    no_limit: bool = False,
    force: bool = False,
    workers: int | None = None,
    executor: Any = None,
    scheduler: str | None = None,
) -> Listing:
    """Rerun a report from its inputs, and check that it matches.

    In the answer, `holds` means that nothing was found false, and `verified` that nothing was left unchecked either.
    `superseded` lists the figures of another release's report that are not confirmed.

    Args:
        file: The report, .html or .md.
        fresh: Also check that it holds on other dice.
        extract: A folder to write its inputs to, so that they can be changed.
        output: A file to write a fresh rendering to, .html or .md.
        no_limit: Rerun it however much work it asks for.
        force: Replace files that exist.
        workers: How many processes to use. By default, long work uses every core.
        executor: An executor to run the fights on, such as a Dask client.
        scheduler: The address of a Dask cluster to run the fights on.

    Example:
        >>> import yarps_sim as ys
        >>> written = ys.report({"sections": {"a": {"command": "roll", "expression": "2D6", "charts": []}}}, "dice.md")
        >>> ys.verify("dice.md").verified
        True
    """
    path, running = Path(file), {"workers": workers, "executor": executor, "scheduler": scheduler}
    if not path.is_file():
        raise failure(path, "there is no such file.")
    if output is not None:
        check_output(Path(output), force)
    text, findings = read_text(path), Findings()
    try:
        stamp = read_stamp(text)
        inputs = stamp.migrated_inputs()
        if extract is not None:
            write_files(
                {Path(extract) / name: content.encode(errors="replace") for name, content in inputs.items()}, force
            )
            again = f"yarps report {as_typed(Path(extract) / STUDY)} -o new.html"
            findings.notes.append(f"Its inputs are in {extract}. Change them, then: {again}")
        rerun = _rerun(stamp, inputs, running, no_limit)
        carried = _check(path, text, stamp, rerun, findings)
        if fresh:
            reseed = 1 + secrets.randbelow(1 << 30)
            _check_on_other_dice(stamp, carried, _rerun(stamp, inputs, running, no_limit, reseed), findings)
            findings.notes.append(
                f"It was also run on other dice, with {reseed} added to each seed, and compared statistically."
            )
        study = tell(carried, rerun.sections)
    except InputError as error:
        error.source = ": ".join(filter(None, (str(path), error.source)))
        raise
    if output is not None:
        _write_afresh(with_notice(carried, stamp, findings), rerun.sections, inputs, Path(output), force)
    return verdict(path, stamp, findings, study, output)
