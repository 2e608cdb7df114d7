"""What `verify` says of its findings: in its answer, and in a fresh rendering."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from yarps_sim.base.names import Table
from yarps_sim.base.version import VERSION
from yarps_sim.reporting.render.report import as_typed
from yarps_sim.reporting.render.stamp import Stamp
from yarps_sim.reporting.study.sections import Study
from yarps_sim.reporting.verify.compare_figures import FROM_SEARCHES
from yarps_sim.reporting.verify.findings import Findings
from yarps_sim.results.document import Document, Lines, markdown_block, markdown_text
from yarps_sim.results.listing import Listing
from yarps_sim.stats.phrases import counted

MOST_SHOWN = 10


def _first(lines: Sequence[str]) -> list[str]:
    if len(lines) <= MOST_SHOWN:
        return list(lines)
    return [*lines[:MOST_SHOWN], f"... and {len(lines) - MOST_SHOWN} more, which `yarps verify --json` lists."]


def _not_confirmed(findings: Findings) -> Lines:
    """The first of each section comes first, so that a short list shows which sections differ."""
    seen, first, rest = set(), list[str](), list[str]()
    for one in findings.not_confirmed:
        section = one.name.partition(".")[0]
        (rest if section in seen else first).append(str(one))
        seen.add(section)
    return Lines("Not confirmed", _first(first + rest))


def _lead(path: Path, findings: Findings, study: Study) -> str:
    if findings.problems:
        return f"FAILED: {path} does not match a rerun of its own inputs."
    claims = f" and {counted(len(study.claims), 'claim')}" if study.claims else ""
    if not findings.unchecked:
        return f"Verified: all that {path} shows matches a rerun: its text, figures, charts{claims or ' and inputs'}."
    unchecked = f"Not checked: {'; '.join(findings.unchecked)}."
    agreed = f"A rerun agrees with {counted(findings.agreed, 'stored figure')}{claims}."
    if findings.not_confirmed:
        differing = f"{len(findings.not_confirmed):,} of its figures and claims"
        return f"NOT CONFIRMED: {path} differs from a rerun in {differing}. {unchecked} {agreed}"
    return f"Partly checked: {path}. {unchecked} {agreed}"


def _whom_to_ask(stamp: Stamp) -> str:
    return (
        f"Only yarps-sim {stamp.version}, which wrote it, can check it exactly. "
        "The changelog, CHANGELOG.md, says which figures each release has corrected."
    )


def with_notice(study: Table, stamp: Stamp, findings: Findings) -> Table:
    """Add a notice of what has changed to a study, since its author's words were written for the old figures."""
    doubts = [
        why for part in ("some claims", "some figures", FROM_SEARCHES) for why in findings.unchecked.get(part, [])
    ]
    blocks = [Lines("In doubt", _first(findings.false_claims + doubts)), _not_confirmed(findings)]
    blocks = [block for block in blocks if block.lines]
    if not blocks:
        return study
    lead = (
        f"This is a fresh rendering of a report from yarps-sim {stamp.version}. Every figure is new, but the author's "
        'words were written for the old ones. The list at the end, under "Since it was written", says what has changed.'
    )
    changes = "\n\n".join(map(markdown_block, blocks)).replace("{", "{{").replace("}", "}}")
    section = {"title": "Since it was written", "text": changes}
    text = f"*{markdown_text(lead)}*\n\n{study.get('text', '')}"
    return {**study, "text": text, "sections": {**study["sections"], f"since {stamp.version}": section}}


def verdict(
    path: Path, stamp: Stamp, findings: Findings, study: Study, output: str | os.PathLike[str] | None
) -> Listing:
    """`output` is the fresh rendering, if one was written."""
    lead = [_lead(path, findings, study)]
    if not stamp.is_this_release:
        lead.append(_whom_to_ask(stamp))
    if output is not None:
        lead.append(f"Wrote {output}, a fresh rendering to read in its place.")
    elif findings.unchecked:
        lead.append(f"For a fresh rendering to read in its place: yarps verify {as_typed(path)} -o NEW{path.suffix}")
    unchecked = [why for whys in findings.unchecked.values() for why in whys]
    blocks = [
        Lines("", _first(findings.problems)),
        _not_confirmed(findings),
        Lines("Not checked", _first(unchecked)),
        Lines("", findings.notes),
    ]
    problems = [*findings.problems, *(f"Not confirmed: {one}" for one in findings.not_confirmed)]
    why = f"a rerun by yarps-sim {VERSION} does not confirm it"
    figures = {
        "holds": not problems,
        "verified": not (problems or findings.unchecked),
        "problems": problems,
        "unchecked": unchecked,
        "superseded": [{**asdict(one), "why": why, "changed": True} for one in findings.not_confirmed],
        "notes": findings.notes,
    }
    rows = [{"problem": problem} for problem in problems]
    return Listing(Document("", lead, blocks, f"yarps-sim {VERSION}"), figures, rows)
