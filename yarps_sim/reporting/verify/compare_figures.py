"""Compare a report's stored figures with a rerun."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from yarps_sim.base.errors import InputError
from yarps_sim.reporting.render.stamp import StampedFigures
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import estimates
from yarps_sim.reporting.study.sections import Section
from yarps_sim.reporting.verify.findings import Findings, NotConfirmed
from yarps_sim.reporting.verify.searches import searched_part
from yarps_sim.results.marks import MarkedEstimate
from yarps_sim.stats.estimates import Z95, z_for
from yarps_sim.stats.phrases import counted, listed

FALSE_ALARM = 0.001  # the chance that a true report fails on other dice
GONE = "no longer given"
FROM_SEARCHES = "what was searched for or fitted"


def widening(tests: int) -> float:
    """How many times its 95% error a true figure may be off, when this many are tested."""
    return z_for(FALSE_ALARM / max(1, tests)) / Z95


def _number(value: float, error: float) -> str:
    return f"{value:.6g}" if not error else f"{value:.4g} ±{error:.2g}"


class StatedFigure(NamedTuple):
    """A figure that a report stores, beside the same figure in the rerun."""

    name: str
    value: float
    error: float
    section: Section
    rerun: MarkedEstimate | None

    @property
    def path(self) -> str:
        return self.name.removeprefix(f"{self.section.name}.")

    @property
    def was(self) -> str:
        return _number(self.value, self.error)

    @property
    def now(self) -> str:
        if self.rerun:
            return _number(self.rerun.estimate.value, self.rerun.estimate.half_width)
        try:
            return told(self.section.figures, self.path)
        except InputError:
            return GONE

    def agrees(self, slack: float) -> bool:
        """To 1e-9, plus `slack` times the sampling error."""
        if not self.rerun:
            return False
        found = self.rerun.estimate
        return abs(found.value - self.value) <= 1e-9 + slack * math.hypot(self.error, found.half_width)


def _paired(stated: StampedFigures, sections: list[Section], findings: Findings) -> Iterator[StatedFigure]:
    found = {f"{section.name}.{path}": figure for section in sections for path, figure in estimates(section.figures)}
    longest_first = sorted(sections, key=lambda section: -len(section.name))
    for name, (value, error) in stated.items():
        if section := next((one for one in longest_first if name.startswith(f"{one.name}.")), None):
            yield StatedFigure(name, value, error, section, found.get(name))
        else:
            findings.problems.append(f"The stored figure {name} belongs to none of its sections.")


def check_figures(stated: StampedFigures, sections: list[Section], same_dice: bool, findings: Findings) -> None:
    """Compare the figures of this release's report with the rerun."""
    slack = 0 if same_dice else widening(len(stated))
    for figure in _paired(stated, sections, findings):
        name, was, now = figure.name, figure.was, figure.now
        if figure.agrees(slack):
            findings.agreed += 1
        elif not same_dice and not figure.rerun:
            findings.leave("some figures", f"{name} was {was}, and a rerun does not give it.")
        elif not same_dice and figure.rerun and figure.rerun.chosen and figure.section.is_simulated:
            findings.leave("some figures", f"{name} was {was}, and is {now}: other dice may have chosen otherwise.")
        else:
            findings.problems.append(f"{name} is stated as {was}, but a rerun gives {now}.")


def confirm_figures(stated: StampedFigures, sections: list[Section], findings: Findings) -> None:
    """Compare the figures of another release's report with the rerun, but for those from a search or a fit."""
    slack = widening(len(stated))
    searched: dict[str, Counter[str]] = {}  # by section, how many figures lie under each key
    for figure in _paired(stated, sections, findings):
        if part := searched_part(figure.section, figure.path):
            searched.setdefault(figure.section.name, Counter())[part] += 1
        elif figure.agrees(slack):
            findings.agreed += 1
        else:
            findings.not_confirmed.append(NotConfirmed(figure.name, figure.was, figure.now))
    for name, parts in searched.items():
        figures = counted(parts.total(), "figure")
        findings.leave(FROM_SEARCHES, f"{name}: {figures} from a search or a fit, in {listed(list(parts))}.")
