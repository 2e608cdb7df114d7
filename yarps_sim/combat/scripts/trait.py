"""A trait: scripts that run at events, with their settings filled in."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from yarps_sim.base.names import fold
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.dice.expression import Dice


@dataclass(frozen=True)
class StoredSetting:
    """A number or dice that differs between the variants of a batch, and so is kept in its bearer's stats.

    It may also be the name of an ally, which is kept as the range of places that the name means.
    """

    stat: str  # holds the number
    dice: tuple[Dice, ...]

    @property
    def dice_stat(self) -> str:
        """Holds 0 where it is the number, and otherwise its position in `dice`, counted from 1."""
        return f"{self.stat} dice"

    @property
    def stop_stat(self) -> str:
        """For a name, the end of the range that starts at `stat`."""
        return f"{self.stat} stop"


Setting = int | Dice | str | StoredSetting
# In `about`: {at} is that setting's value, {turns turn} counts a noun, and {for_foes? Words.} is said if it is on.
_BLANK = re.compile(r"\{(\w+)(\?)?( [^{}]*)?\}")


def _called(call: ast.Call) -> str:
    """The name of the function, or of the question in `me.has(...)`."""
    if isinstance(call.func, ast.Attribute):
        return fold(call.func.attr)
    return fold(call.func.id) if isinstance(call.func, ast.Name) else ""


@dataclass(frozen=True)
class Trait:
    name: str
    scripts: tuple[tuple[str, Script], ...]  # by event
    settings: tuple[tuple[str, Setting], ...]
    counters: tuple[tuple[str, int], ...]
    shared: tuple[tuple[str, int], ...]  # counters that a whole side has
    tags: tuple[str, ...]  # as a condition; its name is one too
    helpless: bool  # as a condition: its bearer neither strikes nor intercepts
    flies: bool
    lasting: bool  # its counters, and its time as a condition, go on from one encounter to the next
    written_about: str = field(compare=False)
    basis: str = field(compare=False)  # where the rule comes from
    house_rule: bool = field(compare=False)  # meant for everyone
    attacks: tuple[dict[str, Any], ...] = field(compare=False)  # those that it gives its bearer, as a file writes them

    @cached_property
    def on(self) -> dict[str, Script]:
        return dict(self.scripts)

    @property
    def about(self) -> str:
        """What it does, with its settings' values in place."""
        settings = dict(self.settings)

        def filled(blank: re.Match[str]) -> str:
            name, is_switch, words = blank.groups("")
            if name not in settings:
                return blank[0]
            value = settings[name]
            if is_switch:
                return words if value else ""
            if value == "":  # it is required, and has not been given yet
                return f"[{name}]"
            return f"{value}{words}{'s' if words and value != 1 else ''}"

        return _BLANK.sub(filled, self.written_about)

    @property
    def untold_settings(self) -> tuple[tuple[str, Setting], ...]:
        """Those that `about` leaves out."""
        told = {blank[1] for blank in _BLANK.finditer(self.written_about)}
        return tuple(setting for setting in self.settings if setting[0] not in told)

    def _texts(self, function: str, position: int) -> list[str]:
        """What its scripts hand to that function in quotes, or from a setting."""
        settings, texts = dict(self.settings), list[object]()
        calls = (node for _, script in self.scripts for node in script.nodes if isinstance(node, ast.Call))
        for call in calls:
            if _called(call) != function or len(call.args) <= position:
                continue
            argument = call.args[position]
            if isinstance(argument, ast.Name):
                texts.append(settings.get(fold(argument.id)))
            elif isinstance(argument, ast.Constant):
                texts.append(argument.value)
        return [text for text in texts if isinstance(text, str)]

    @cached_property
    def conditions_applied(self) -> list[str]:
        return self._texts("apply", 1)

    @cached_property
    def attacks_named(self) -> list[str]:
        return self._texts("strike", 1)

    @cached_property
    def summoned(self) -> list[str]:
        return self._texts("summon", 0)

    @cached_property
    def combatants_named(self) -> list[str]:
        return self._texts("named", 0) + self._texts("who", 0) + self.summoned

    def stat(self, name: str) -> str:
        """What a counter is stored under, so that no two traits share one."""
        return f"{self.name}.{name}"

    def shared_stat(self, name: str, side: int) -> str:
        """The stat of the fight that holds how far a side's shared counter is from its start."""
        return f"{self.name}.{name}{_shared_by(side)}"

    def time_left(self, slot: int) -> str:
        """The stat for one application of it as a condition: twice his turns left, less 1 during his turn."""
        return f"{self.name}: time {slot}"

    def setting_stat(self, setting: str, slot: int) -> str:
        """The stat that holds a setting of one application."""
        return f"{self.name}.application {slot} with {setting}"


def _shared_by(side: int) -> str:
    return f" shared by {side}"


def is_shared_by(stat: str, side: int) -> bool:
    """Whether a stat of the fight holds one of that side's shared counters."""
    return stat.endswith(_shared_by(side))


def is_stat_of(stat: str, traits: Iterable[str]) -> bool:
    """Whether the stat is a counter, a time or a setting of one of the traits with these names."""
    return any(stat.startswith((f"{name}.", f"{name}:")) for name in traits)
