"""What `verify` finds."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Superseded:
    """A figure, a claim or a whole answer that rested on something since corrected."""

    name: str
    was: str  # empty where the report did not store it
    now: str
    why: str
    changed: bool = True

    def __str__(self) -> str:
        return f"{self.name} was {self.was}, and is now {self.now}" if self.was else f"{self.name} is now: {self.now}"


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)  # any of these fails the report
    unchecked: dict[str, list[str]] = field(default_factory=dict)  # the reasons, by part, such as "its charts"
    superseded: list[Superseded] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    false_claims: list[str] = field(default_factory=list)  # the problems that are about claims
    agreed: int = 0  # stored figures

    def refute(self, *claims: str) -> None:
        self.problems += claims
        self.false_claims += claims

    def leave(self, what: str, why: str) -> None:
        """Record something as not checked."""
        self.unchecked.setdefault(what, []).append(why)
