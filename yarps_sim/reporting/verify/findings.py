"""What `verify` finds."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class NotConfirmed:
    """A figure, a claim or a section of another release's report that a rerun does not bear out."""

    name: str
    was: str
    now: str

    def __str__(self) -> str:
        return f"{self.name} was {self.was}, and is now {self.now}"


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)  # any of these fails the report
    unchecked: dict[str, list[str]] = field(default_factory=dict)  # the reasons, by part, such as "its charts"
    not_confirmed: list[NotConfirmed] = field(default_factory=list)  # and so does any of these
    notes: list[str] = field(default_factory=list)
    false_claims: list[str] = field(default_factory=list)  # the problems that are about claims
    agreed: int = 0  # stored figures

    def refute(self, *claims: str) -> None:
        self.problems += claims
        self.false_claims += claims

    def leave(self, what: str, why: str) -> None:
        """Record something as not checked."""
        self.unchecked.setdefault(what, []).append(why)
