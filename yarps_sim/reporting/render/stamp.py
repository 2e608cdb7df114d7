"""The data at the end of a report, from which it is rerun."""

import json
import re
from collections import Counter
from itertools import islice
from pathlib import PurePath
from typing import Annotated

from pydantic import AfterValidator, Field, StrictInt

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.fingerprint import build
from yarps_sim.base.merging import merge
from yarps_sim.base.version import VERSION
from yarps_sim.engine.runtime.draws import SCHEME
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.validation import Model, as_table, validate
from yarps_sim.games.released import PLAYED_BEFORE
from yarps_sim.reporting.study.inputs import STUDY, Inputs
from yarps_sim.reporting.study.lookup import estimates
from yarps_sim.reporting.study.sections import Section
from yarps_sim.results.marks import Storage
from yarps_sim.scenarios.files.read_toml import parse_toml
from yarps_sim.scenarios.files.write_toml import to_toml

FORMAT = 2
MARK = "<!-- yarps-sim report "
MOST_STORED = 200  # estimates of each section, for another release to compare with
StampedFigures = dict[str, list[float]]  # by path, the value and its sampling error


def _beside(folder: str) -> str:
    if folder and (PurePath(folder).name != folder or not folder.endswith("-files") or "\0" in folder):
        raise InputError(f"{shown(folder)} is not a folder beside the report.")
    return folder


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


class Stamp(Model):
    format: StrictInt
    version: Annotated[str, Field(pattern=r"^[0-9]{1,4}(\.[0-9]{1,4}){2}$")]
    build: Annotated[str, Field(pattern=r"^[0-9a-f]{0,16}$")] = ""
    scheme: StrictInt
    drawn_with: Annotated[str, Field(pattern=r"^matplotlib [\w .,+-]+$", max_length=300)]
    folder: Annotated[str, Field(max_length=255), AfterValidator(_beside)]
    inputs: Annotated[
        dict[Annotated[str, Field(pattern=r"^(study|\d+-[a-z0-9-]{1,40})\.toml$")], str],
        Field(max_length=10 * limits.FILES),
    ]
    code: dict[str, str]
    figures: dict[str, Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=2, max_length=2)]]

    @property
    def is_ours(self) -> bool:
        """Whether this build wrote the report. If so, a rerun must match it word for word."""
        return (self.format, self.version, self.build, self.scheme) == (FORMAT, VERSION, build(), SCHEME)

    @property
    def is_this_release(self) -> bool:
        return self.version == VERSION

    @property
    def is_newer(self) -> bool:
        return _numbers(self.version) > _numbers(VERSION)

    def before(self, release: str) -> bool:
        return _numbers(self.version) < _numbers(release)

    def comment(self) -> str:
        """The stamp as an HTML comment, escaped so that its data cannot end the comment or act as markup."""
        data = json.dumps(dict(self), separators=(",", ":"))
        return MARK + re.sub(r"[<>&]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", data) + " -->"

    def migrated_inputs(self) -> Inputs:
        """The inputs, plus the rulings that were in force when the report was written but are not recorded in it."""
        releases = [games for release, games in PLAYED_BEFORE.items() if self.before(release)]
        if not releases:
            return self.inputs
        study = parse_toml(self.inputs[STUDY], STUDY)
        rulings = as_table(study.get("rulings", {}))
        for games in releases:
            for name, values in games.items():
                rules = game_called(name).rules.model_fields
                rulings = merge({name: {key: value for key, value in values.items() if key in rules}}, rulings)
        return {**self.inputs, STUDY: to_toml({**study, "rulings": rulings})}


def read_stamp(text: str) -> Stamp:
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


def _refuse_clashes(sections: list[Section]) -> None:
    """Refuse two figures with one path, which names with dots can cause. One of them could not be verified."""
    paths = Counter(f"{section.name}.{path}" for section in sections for path, _ in estimates(section.figures))
    for path, count in paths.items():
        if count > 1:
            raise InputError(f"two figures would both be stored as {path}. Choose a name without a dot for one.")


def stored_figures(sections: list[Section]) -> StampedFigures:
    _refuse_clashes(sections)
    stored: StampedFigures = {}
    for section in sections:
        wanted = ((path, one.estimate) for path, one in estimates(section.figures) if one.storage == Storage.STORED)
        for path, figure in islice(wanted, MOST_STORED):
            stored[f"{section.name}.{path}"] = [round(figure.value, 11), float(f"{figure.half_width:.3g}")]
    return stored
