"""Check the text and claims of another release's report against today's figures."""

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, as_list, find, fold, get
from yarps_sim.games.api.rules import LABELS
from yarps_sim.reporting.study.claims import holds
from yarps_sim.reporting.study.format_figures import with_braces_replaced
from yarps_sim.reporting.study.lookup import look_up, steps_to
from yarps_sim.reporting.study.sections import Section, figures_for
from yarps_sim.reporting.study.sums import paths_in, side_in_words
from yarps_sim.reporting.study.wildcards import each_claim, names_in, pieces, with_name
from yarps_sim.reporting.verify.compare_figures import FROM_SEARCHES, GONE, widening
from yarps_sim.reporting.verify.findings import Findings, NotConfirmed
from yarps_sim.reporting.verify.searches import searched_part
from yarps_sim.scenarios.paths import split_path
from yarps_sim.stats.conditions import split_condition
from yarps_sim.stats.estimates import Estimate

MOST_CLAIMS = 100  # that the chance of a false alarm is shared among


class _SectionChecker:
    """Checks one section's text and claims or, with no section, the study's opening text and claims."""

    def __init__(self, section: Section | None, sections: list[Section], is_this_release: bool, findings: Findings):
        self.section, self.is_this_release, self.findings = section, is_this_release, findings
        self.sections = {section.name: section for section in sections}
        self.figures = figures_for(section, sections)
        self.where = f"{section.name}: " if section else ""

    def _home(self, path: str) -> tuple[Section | None, str]:
        """The section that a figure belongs to, and its path there."""
        first, *rest = split_path(path.strip())
        name = find(first, self.sections)
        if name and not self._is_in_this_section(first, path):
            return self.sections[name], ".".join(rest)
        return self.section, ".".join([first, *rest])

    def _is_in_this_section(self, first: str, path: str) -> bool:
        """Whether a path's first name, which is a section's, also names a variant or combatant in this section."""
        try:
            return bool(steps_to(self.figures, path)[0].key)
        except InputError:
            return bool(find(first, self.figures.figures))

    def _is_searched(self, path: str) -> bool:
        section, there = self._home(path)
        return bool(section and searched_part(section, there))

    def _found(self, path: str) -> str:
        try:
            return side_in_words(path, self.figures)
        except InputError:
            return GONE

    def _is_given(self, path: str) -> bool:
        found, name = self._found(path), f"{self.where}{{{path}}}"
        if found == GONE:
            self.findings.leave("some figures", f"{name} is {GONE}.")
        return found != GONE

    def _piece(self, text: str) -> str:
        try:
            names = names_in(text, self.figures)
        except InputError:
            names = []

        def brace(path: str) -> str:
            paths = dict.fromkeys(with_name(path, name) for name in names) or [path]
            given = [self._is_given(one) for one in paths]
            return f"{{{path}}}" if all(given) else f"({GONE})"

        return with_braces_replaced(text, brace, keep_doubled=True)

    def _is_refuted(self, claim: object, paths: list[str]) -> bool:
        """Whether a claim is shown false. Texts never are, and nor are simulated figures with no interval."""
        figures = [look_up(self.figures, path) for path in paths]
        if any(isinstance(figure, str) and figure not in LABELS for figure in figures):
            return False
        for path, figure in zip(paths, figures, strict=True):
            section = self._home(path)[0]
            if section and section.is_simulated and not isinstance(figure, Estimate):
                return False
        return holds(claim, self.figures, widening(MOST_CLAIMS)) is False

    def keeps(self, claim: object) -> bool:
        try:
            claims = each_claim(claim, self.figures)
        except InputError:
            claims = [str(claim)]
        kept = [self._keeps_one(one) for one in claims]
        return all(kept)

    def _keeps_one(self, claim: str) -> bool:
        left, _, right = split_condition(claim)
        found, name = self._found(left), f"The claim {self.where}{claim}"
        named = [*paths_in(left, self.figures), *paths_in(right, self.figures)]
        paths = [path for path in named if self._found(path) != GONE]  # the right side may be a label or a text
        try:
            kept = holds(claim, self.figures) is True
            refuted = not kept and self._is_refuted(claim, paths)
        except InputError:
            kept = refuted = False
        if kept:
            return True
        if not self.is_this_release and any(map(self._is_searched, named)):
            self.findings.leave(FROM_SEARCHES, f"{name} rests on a search or a fit, which now gives {found}.")
        elif not refuted:
            self.findings.leave("some claims", f"{name} is neither shown to hold nor shown false: found {found}.")
        elif self.is_this_release:
            self.findings.refute(f"{name} is false: found {found}.")
        else:
            self.findings.not_confirmed.append(NotConfirmed(name, "said to hold", f"false: found {found}"))
        return False

    def carry(self, table: Table) -> Table:
        carried = {key: value for key, value in table.items() if fold(key) not in ("text", "expect")}
        if text := "\n".join(map(self._piece, pieces(get(table, "text", "")))):
            carried["text"] = text
        if claims := [claim for claim in as_list(get(table, "expect", [])) if self.keeps(claim)]:
            carried["expect"] = claims
        return carried


def carried_over(study: Table, sections: list[Section], is_this_release: bool, findings: Findings) -> Table:
    """The study without the claims that are not shown to hold, or the braces that name no figure. Each is a finding."""
    tables = {
        section.name: _SectionChecker(section, sections, is_this_release, findings).carry(section.question.table)
        for section in sections
    }
    return {**_SectionChecker(None, sections, is_this_release, findings).carry(study), "sections": tables}
