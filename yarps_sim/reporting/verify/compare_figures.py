"""Compare a report's stored figures with a rerun."""

import math
from collections.abc import Mapping

from yarps_sim.base.errors import InputError
from yarps_sim.reporting.render.stamp import Figures
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import estimates
from yarps_sim.reporting.study.sections import Section
from yarps_sim.reporting.verify.corrections import Correction
from yarps_sim.reporting.verify.findings import Findings, Superseded
from yarps_sim.stats.estimates import Z95, Estimate, z_for

FALSE_ALARM = 0.001  # the chance that a true report fails on other dice
GONE = "no longer given"
Corrections = Mapping[str, list[Correction]]  # by section


def widening(tests: int) -> float:
    """How many times its 95% error a true figure may be off, when this many are tested."""
    return z_for(FALSE_ALARM / max(1, tests)) / Z95


def _number(value: float, error: float) -> str:
    return f"{value:.6g}" if not error else f"{value:.4g} ±{error:.2g}"


def _now(section: Section, path: str, figure: Estimate | None) -> str:
    if figure:
        return _number(figure.value, figure.half_width)
    try:
        return told(section.figures, path)
    except InputError:
        return GONE


def check_figures(
    stated: Figures, sections: list[Section], corrections: Corrections, same_dice: bool, findings: Findings
) -> None:
    """Compare each stored figure with the rerun: to 1e-9, plus the sampling error if the dice differ."""
    found = {f"{section.name}.{path}": figure for section in sections for path, figure in estimates(section.figures)}
    longest_first = sorted(sections, key=lambda section: -len(section.name))
    slack = 0 if same_dice else widening(len(stated))
    for name, (value, error) in stated.items():
        section = next((one for one in longest_first if name.startswith(f"{one.name}.")), None)
        if section is None:
            findings.problems.append(f"The stored figure {name} belongs to none of its sections.")
            continue
        path, marked = name.removeprefix(f"{section.name}."), found.get(name)
        figure = marked.estimate if marked else None
        agrees = bool(figure and abs(figure.value - value) <= 1e-9 + slack * math.hypot(error, figure.half_width))
        correction = next((one for one in corrections.get(section.name, ()) if one.covers(path)), None)
        if agrees and not correction:
            findings.agreed += 1
            continue
        was, now = _number(value, error), _now(section, path, figure)
        if correction:
            findings.superseded.append(Superseded(name, was, now, correction.why, not agrees))
        elif not same_dice and not figure:
            findings.leave("some figures", f"{name} was {was}, and a rerun does not give it.")
        elif not same_dice and marked and marked.chosen and section.is_simulated:
            findings.leave("some figures", f"{name} was {was}, and is {now}: other dice may have chosen otherwise.")
        else:
            findings.problems.append(f"{name} is stated as {was}, but a rerun gives {now}.")
