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
    unchecked: dict[str, list[str]] = field(default_factory=dict)  # by what a reader sees, such as "charts": why
    superseded: list[Superseded] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    agreed: int = 0  # stored figures

    def leave(self, what: str, why: str) -> None:
        self.unchecked.setdefault(what, []).append(why)
