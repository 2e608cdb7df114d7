"""What a GM would turn up or down in one game, beyond what every game has. `adjust` tries these."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.names import Table


@dataclass(frozen=True)
class Notch:
    words: str  # such as "15 hit points, not 20"
    changes: Table  # keys with their new values
    size: float = 1  # how far it goes past the notch before it, where one more foe counts as 1


Dial = list[Notch]  # the smallest change first


class Dials:
    """Set an instance of a subclass as `Game.dials`. A dial lists ever larger changes to one thing, as notches."""

    def of_foe(self, entry: Table, figures: Table, rules: Any, harder: bool) -> Iterator[Dial]:
        """Yield a dial for each way to make a foe harder, or easier. `figures` are those of the foe's sheet."""
        return iter(())

    def of_rest(self) -> Dial:
        """Longer and longer rests before an encounter, as keys of its `rest`."""
        return []


def armour_dial(strengths: dict[str, float], worn: str, strength: float, harder: bool) -> Dial:
    """The named armours that are better, or worse, than the one worn."""
    if harder:
        names = [name for name in strengths if strengths[name] > strength]
    else:
        names = [name for name in strengths if strengths[name] < strength]
    names.sort(key=lambda name: abs(strengths[name] - strength))
    return [Notch(f"{_armour(name)}, not {worn}", {"armour": name}) for name in names]


def _armour(name: str) -> str:
    return "no armour" if name == "none" else f"{name} armour"
