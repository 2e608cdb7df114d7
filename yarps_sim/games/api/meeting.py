"""One side's view of an encounter, from which warnings of what cannot happen are worked out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.names import fold
from yarps_sim.combat.conduct import Conduct
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.traits.script_analysis import setting_of


@dataclass(frozen=True)
class Meeting:
    allies: Mapping[str, Any]  # sheets, by name
    enemies: Mapping[str, Any]
    rules: Any
    ready_made: Mapping[str, Trait]
    words: frozenset[str]  # every name and text in any script
    enemies_are_fresh: bool  # and not worn by an earlier encounter

    def setting(self, conduct: Conduct, name: str) -> object:
        """The first setting of a ready-made trait that he has; None if he lacks it, or it was rewritten."""
        return setting_of(conduct.traits, self.ready_made.get(name))

    def is_immune(self, conduct: Conduct, tags: Iterable[str]) -> bool:
        immunities = str(self.setting(conduct, "immunity") or "").split(",")
        return not set(map(fold, immunities)).isdisjoint(tags)
