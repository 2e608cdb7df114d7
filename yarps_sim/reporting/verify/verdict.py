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
from yarps_sim.reporting.verify.findings import Findings
from yarps_sim.results.document import Document, Lines, markdown_block, markdown_text
from yarps_sim.results.listing import Listing
from yarps_sim.stats.phrases import counted

MOST_SHOWN = 10


def _first(lines: Sequence[str]) -> list[str]:
    if len(lines) <= MOST_SHOWN:
        return list(lines)
    return [*lines[:MOST_SHOWN], f"... and {len(lines) - MOST_SHOWN} more, which `yarps verify --json` lists."]


def _superseded(findings: Findings) -> list[Lines]:
    blocks = []
    for why in dict.fromkeys(one.why for one in findings.superseded):
        alike = [one for one in findings.superseded if one.why == why]
        lines = _first([str(one) for one in alike if one.changed])
        if same := sum(not one.changed for one in alike):
            lines.append(f"Figures and claims that rested on it, and that a rerun still agrees with: {same}.")
        blocks.append(Lines(f"Superseded, because {why}", lines))
    return blocks


def _lead(path: Path, findings: Findings, study: Study) -> str:
    if findings.problems:
        return f"FAILED: {path} does not match a rerun of its own inputs."
    claims = f" and {counted(len(study.claims), 'claim')}" if study.claims else ""
    if not findings.unchecked:
        return f"Verified: all that {path} shows matches a rerun: its text, figures, charts{claims or ' and inputs'}."
    superseded = " Some of what it says is superseded." if any(one.changed for one in findings.superseded) else ""
    return (
        f"Partly checked: {path}. Not checked: {'; '.join(findings.unchecked)}. "
        f"A rerun agrees with {counted(findings.agreed, 'stored figure')}{claims}.{superseded}"
    )


def with_notice(study: Table, stamp: Stamp, findings: Findings) -> Table:
    """Add a notice of what has changed to a study, since its author's words were written for the old figures."""
    doubts = [*findings.unchecked.get("some claims", []), *findings.unchecked.get("some figures", [])]
    blocks = [
        block
        for block in (Lines("In doubt", _first(findings.false_claims + doubts)), *_superseded(findings))
        if block.lines
    ]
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


def verdict(path: Path, findings: Findings, study: Study, output: str | os.PathLike[str] | None) -> Listing:
    """`output` is the fresh rendering, if one was written."""
    lead = [_lead(path, findings, study)]
    if output is not None:
        lead.append(f"Wrote {output}, a fresh rendering to read in its place.")
    elif findings.unchecked:
        lead.append(f"For a fresh rendering to read in its place: yarps verify {as_typed(path)} -o NEW{path.suffix}")
    unchecked = [why for whys in findings.unchecked.values() for why in whys]
    blocks = [
        Lines("", _first(findings.problems)),
        Lines("Not checked", _first(unchecked)),
        *_superseded(findings),
        Lines("", findings.notes),
    ]
    figures = {
        "holds": not findings.problems,
        "verified": not (findings.problems or findings.unchecked),
        "problems": findings.problems,
        "unchecked": unchecked,
        "superseded": [asdict(one) for one in findings.superseded],
        "notes": findings.notes,
    }
    rows = [{"problem": problem} for problem in findings.problems]
    return Listing(Document("", lead, blocks, f"yarps-sim {VERSION}"), figures, rows)
