"""`verify`: rerun a report from its own inputs, and hold it against what a reader sees. It runs no code."""

import base64
import difflib
import io
import json
import math
import os
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, StrictInt

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.output import write_files
from yarps_sim.base.version import VERSION
from yarps_sim.engine.draws import SCHEME
from yarps_sim.games.model import Model, validate
from yarps_sim.reporting.inputs import STUDY
from yarps_sim.reporting.lookup import estimates
from yarps_sim.reporting.pages import MARK, Pages, Picture
from yarps_sim.reporting.report import FORMAT, drawn_with, stored_figures
from yarps_sim.reporting.study import Study, run_study
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.scenarios.files import failure, read_text
from yarps_sim.stats.estimates import Z95, z_for
from yarps_sim.stats.phrases import counted

FALSE_ALARM = 0.001  # the chance that a true report fails on other dice
MOST_SHOWN = 10
_PNG = re.compile(r"(?<=data:image/png;base64,)[A-Za-z0-9+/=]*")
Figures = dict[str, list[float]]


class Stamp(Model):
    format: StrictInt
    version: Annotated[str, Field(pattern=r"^\d{1,4}(\.\d{1,4}){2}$")]
    scheme: StrictInt
    drawn_with: Annotated[str, Field(pattern=r"^matplotlib [\w.+]{1,40}$")]
    folder: Annotated[str, Field(pattern=r"^([^/\\:\x00]{0,200}-files)?$")]
    inputs: Annotated[
        dict[Annotated[str, Field(pattern=r"^(study|\d+-[a-z0-9-]{1,40})\.toml$")], str],
        Field(max_length=10 * limits.FILES),
    ]
    code: dict[str, str]
    figures: dict[str, Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=2, max_length=2)]]


def _stamp(text: str) -> Stamp:
    try:
        written = json.loads(text.rpartition(MARK)[2].partition(" -->")[0])
        newer = written["format"] > FORMAT
    except (ValueError, RecursionError, KeyError, TypeError):
        raise InputError("this is not a whole yarps-sim report: the data at its end is missing or damaged.") from None
    if newer:
        raise InputError(f"this report has a newer format than {FORMAT}. Upgrade yarps-sim to verify it.")
    with at("its data"):
        stamp = validate(Stamp, written)
        if STUDY not in stamp.inputs:
            raise InputError("the study is missing.")
    return stamp


def _changed_lines(seen: str, expected: str) -> Iterator[str]:
    def plain(line: str) -> str:
        return " ".join(re.sub(r"<[^<>]{0,200}>", " ", line[:5000]).split())[:160] or line[:160]

    old, new = (
        [line.replace("\xa0", " ").rstrip() for line in text.splitlines() if line.strip()] for text in (seen, expected)
    )
    if abs(len(old) - len(new)) > 1000 or max(len(old), len(new)) > 20_000:  # too long to align quickly
        yield from ["Its text is not what its inputs give."] * (old != new)
        return
    for change, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            says, should = (
                plain(lines[start]) if start < stop else "nothing" for lines, start, stop in ((old, a, b), (new, c, d))
            )
            yield f"It says: {says}\n  A rerun gives: {should}"


def _same_picture(seen: bytes, picture: Picture) -> bool:
    """Machines may shade an edge differently; a changed digit or bar differs far more."""
    from matplotlib.image import imread

    if seen[:33] != picture.png[:33]:  # the header holds the size
        return False
    try:
        return seen == picture.png or bool(
            np.abs(imread(io.BytesIO(seen)) - imread(io.BytesIO(picture.png))).max() < 0.3
        )
    except (OSError, SyntaxError, ValueError):
        return False


def _beside(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and path.stat().st_size <= limits.FILE_BYTES * 10 else None


def _against_page(path: Path, text: str, stamp: Stamp, study: Study, notes: list[str]) -> Iterator[str]:
    pages, folder = Pages(study, dict(stamp)), path.parent / stamp.folder
    expected = pages.markdown() if stamp.folder else pages.html(drawn=False)
    yield from _changed_lines(
        *(_PNG.sub("", own).replace(f"yarps-sim {stamp.version}", f"yarps-sim {VERSION}") for own in (text, expected))
    )
    same_release = stamp.version == VERSION
    if stamp.folder:
        pictures = [_beside(folder / picture.file) for picture in pages.pictures]
        for name, table in pages.tables().items():
            seen = _beside(folder / name)
            if seen is None:
                notes.append(f"The table {name} could not be checked, not being in {folder}.")
            elif seen.replace(stamp.version.encode(), VERSION.encode()).splitlines() != table.splitlines():
                yield f"The table {name} is not what its inputs give."
    else:
        pictures = [
            base64.b64decode(found + "===") if len(found.rstrip("=")) % 4 != 1 else b"?" for found in _PNG.findall(text)
        ]
    if pages.pictures and not (same_release and stamp.drawn_with == drawn_with()):
        notes.append(
            f"Its charts were not checked: yarps-sim {stamp.version} drew them with {stamp.drawn_with}. "
            "To draw them again, use --extract and then report."
        )
        return
    if missing := pictures.count(None):
        notes.append(f"{counted(missing, 'chart')} could not be checked, not being in {folder}.")
    for seen, picture in zip(pictures, pages.pictures, strict=False):
        if seen is not None and not _same_picture(seen, picture):
            yield f"A chart is not what its inputs give: {picture.chart.title}"


def _against_figures(stated: Figures, study: Study, same_dice: bool) -> Iterator[str]:
    found = {path: figure for name, figures in study.figures.items() for path, figure in estimates(figures, name)}
    z = z_for(FALSE_ALARM / max(1, len(stated))) / Z95
    for path, (value, error) in stated.items():
        figure = found.get(path)
        if figure is None and not same_dice:
            continue  # such as the value after the answer to a `tune`
        if figure is None or abs(figure.value - value) > 1e-9 + (
            0 if same_dice else z * math.hypot(error, figure.half_width)
        ):
            yield (
                f"{path} is stated as {value:.6g}, but a rerun gives "
                f"{'none' if figure is None else format(figure.value, '.6g')}."
            )


def _failed_claims(study: Study, dice: str) -> list[str]:
    return [
        f"The claim {claim.text} is not shown to hold{dice}: found {claim.found}."
        for claim in study.claims
        if not claim.holds
    ]


def verify(
    file: str | os.PathLike[str],
    *,
    fresh: bool = False,
    extract: str | os.PathLike[str] | None = None,
    force: bool = False,
    workers: int | None = None,
    executor: Any = None,
    scheduler: str | None = None,
) -> Listing:
    """The answer's `holds` says whether it does. With `fresh`, it must hold on other dice too."""
    path, running = Path(file), {"workers": workers, "executor": executor, "scheduler": scheduler}
    if not path.is_file():
        raise failure(path, "there is no such file.")
    text, notes = read_text(path), list[str]()
    try:
        stamp = _stamp(text)
        if extract is not None:
            write_files(
                {Path(extract) / name: source.encode(errors="replace") for name, source in stamp.inputs.items()}, force
            )
            notes.append(
                f"Its inputs are in {extract}. Change them, then: yarps report {Path(extract) / STUDY} -o new.html"
            )
        study = run_study(stamp.inputs, running)
        same_dice = stamp.scheme == SCHEME
        problems = [*_failed_claims(study, ""), *_against_figures(stamp.figures, study, same_dice)]
        if same_dice:
            problems += _against_page(path, text, stamp, study, notes)
            if stamp.figures.keys() != stored_figures(study).keys():
                problems.append("Its stored figures are not those of its study.")
        elif not 0 < stamp.scheme < SCHEME:
            problems.append(
                f"Its dice scheme, {stamp.scheme}, is not one that this release knows, "
                "so its text cannot be checked. Its stored figures were compared statistically."
            )
        else:
            notes.append(
                f"It used dice scheme {stamp.scheme}, so its stored figures "
                "were compared statistically, and its text was not."
            )
        if fresh:
            reseed = 1 + secrets.randbelow(1 << 30)
            other = run_study(stamp.inputs, running, reseed)
            problems += [*_failed_claims(other, " on other dice"), *_against_figures(stamp.figures, other, False)]
            notes.append(
                f"It was also run on other dice, with {reseed} added to each seed, and compared statistically."
            )
    except InputError as error:
        error.source = ": ".join(filter(None, (str(path), error.source)))
        raise
    claims = f", and so do{'es' * (len(study.claims) == 1)} its {counted(len(study.claims), 'claim')}" * bool(
        study.claims
    )
    lead = (
        f"FAILED: {path} does not match a rerun of its own inputs."
        if problems
        else f"Verified: the figures of {path} hold{claims}."
    )
    shown = [*problems[:MOST_SHOWN], *[f"... and {len(problems) - MOST_SHOWN} more."] * (len(problems) > MOST_SHOWN)]
    document = Document("", [lead], [Lines("", shown), Lines("", notes)], f"yarps-sim {VERSION}")
    return Listing(
        document, {"holds": not problems, "problems": problems, "notes": notes}, [{"problem": p} for p in problems]
    )
