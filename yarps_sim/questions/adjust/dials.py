"""The changes that a GM would try in a scenario, each as a dial that turns from a small change to a large one."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from yarps_sim.base import limits
from yarps_sim.base.names import Table, find
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FOES
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.games.api.dials import Dial, Notch
from yarps_sim.games.api.occasion import HazardEntry
from yarps_sim.games.traits.condition_words import objective_in_words
from yarps_sim.questions.adjust.future import LATEST, MOST_NOTCHES, future_dials
from yarps_sim.questions.shared.head_counts import changed_count, removable
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry, head_count
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import capitalised

MOST_GROUPS = 6  # of one encounter, the most numerous
MOST_ROUNDS = 6  # by which an objective is moved
_ROUND = re.compile(r"(\bround\s*>=?\s*)(\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class DialSetting:
    words: str
    changes: Table  # paths with their values, as `Scenario.set` takes them
    size: float  # 1 is one foe, a grade of armour, or a round


NO_CHANGE = DialSetting("", {}, 0)


def joined(parts: Sequence[DialSetting]) -> DialSetting:
    changes = {path: value for part in parts for path, value in part.changes.items()}
    return DialSetting("; ".join(part.words for part in parts), changes, sum(part.size for part in parts))


def _counts(group: GroupEntry, harder: bool, spare: int) -> Dial:
    count = group.sheet.entry.count
    most = max(4, group.sheet.count) if harder else spare
    stride = max(1, math.ceil(most / MOST_NOTCHES))
    weight = max(1, 3 / group.sheet.count)  # a second troll is a larger change than a sixth orc
    dial = []
    for number in range(stride, most + 1, stride):
        value = changed_count(count, number if harder else -number)
        words = f"{number} {'more' if harder else 'fewer'} ({value}, not {count})"
        dial.append(Notch(words if value else "left out", {"count": value}, stride * weight))
    return dial


def _plus(dice: Dice, number: int) -> str:
    """The dice with a number added, as in D4+3 for D4+1 and 2."""
    found = re.fullmatch(r"(.+)([-+]\d+)", str(dice))
    rolled, bonus = (found[1], int(found[2]) + number) if found else (str(dice), number)
    return f"{rolled}{bonus:+}" if bonus else rolled


def _arrivals(group: GroupEntry, harder: bool) -> Dial:
    now = group.sheet.entry.arrives
    if isinstance(now, Script):
        return []
    if isinstance(now, Dice):
        later = [_plus(now, number) for number in (range(-1, -LATEST - 1, -1) if harder else range(1, LATEST + 1))]
        possible = later[: now.bounds[1] - 1] if harder else later
        return [Notch(f"arriving in round {dice}, not {now}", {"arrives": dice}) for dice in possible]
    rounds = range(now - 1, 0, -1) if harder else range(now + 1, now + LATEST + 1)
    return [Notch(f"arriving in round {number}, not {now}", {"arrives": number}) for number in rounds]


def _needs(hazard: HazardEntry, harder: bool) -> Dial:
    """More than the tries can reach is no valid change, and is left out like any other."""
    numbers = [hazard.needs + (step if harder else -step) for step in (1, 2, 3)] if hazard.needs else []
    return [Notch(f"needs {number}, not {hazard.needs}", {"hazard.needs": number}) for number in numbers if number > 0]


def _damage(hazard: HazardEntry, harder: bool) -> Dial:
    if hazard.damage == NO_DICE:
        return []
    if harder:
        return [Notch("twice the damage", {"hazard.damage": f"2*({hazard.damage})"}, 2)]
    return [Notch("half the damage", {"hazard.damage": f"floor(({hazard.damage})/2)"}, 2)]


def _of_group(scenario: Scenario, encounter: Encounter, group: GroupEntry, harder: bool) -> Iterator[Dial]:
    alone = head_count(encounter.sides[FOES]) == group.sheet.count
    if not group.sheet.conjured:
        yield _counts(group, harder, removable(group, names_mentioned(encounter), leaving=1 if alone else 0))
        if not alone:
            yield _arrivals(group, harder)
    yield from scenario.game.dials.of_foe(group.entry, group.sheet.figures, scenario.ruleset.rules, harder)


def _surprise(encounter: Encounter, harder: bool) -> Dial:
    order = ["foes", "none", "party"] if harder else ["party", "none", "foes"]
    further = order[order.index(encounter.circumstances.surprised or "none") + 1 :]
    words = {"none": "no surprise", "party": "the party is surprised", "foes": "the foes are surprised"}
    always = {"surprised_if": False} if encounter.circumstances.surprised_if else {}
    return [Notch(words[side], {"surprised": side, **always}, 1 if side == "none" else 3) for side in further]


def _rounds(encounter: Encounter, key: str, harder: bool, last: int) -> Dial:
    """The round that `wins` or `loses` names: longer to hold out, or less time to finish."""
    objective = encounter.objectives().get(key)
    if not (objective and len(found := _ROUND.findall(objective.when.text)) == 1):
        return []
    now, step = int(found[0][1]), 1 if harder == (key == "wins") else -1
    numbers = [number for number in range(now + step, now + step * (MOST_ROUNDS + 1), step) if 1 <= number < last]
    texts = [_ROUND.sub(f"\\g<1>{number}", objective.when.text) for number in numbers]
    written = [{"when": text, "say": objective.say} if objective.say else text for text in texts]
    words = [f"the party {key} when {objective_in_words(text)}" for text in texts]
    return [Notch(said, {key: value}) for said, value in zip(words, written, strict=True)]


def _door(encounter: Encounter) -> Iterator[Dial]:
    """Whether a wider door is harder depends on the fight, so both ways are offered."""
    if now := encounter.circumstances.frontage:
        widest = min(limits.FRONTAGE, max(sum(group.sheet.count for group in side) for side in encounter.sides))
        for widths in (range(now - 1, 0, -1), range(now + 1, widest + 1)):
            yield [Notch(f"a doorway for {width}, not {now}", {"frontage": width}) for width in widths[:MOST_NOTCHES]]


def _rests(scenario: Scenario, encounter: Encounter, harder: bool) -> Dial:
    given = encounter.rest if isinstance(encounter.rest, dict) else {}
    if harder:
        return [Notch("no rest beforehand", {f"rest.{key}": 0 for key in given})] if given else []
    return [
        Notch(f"a rest beforehand that gives back {notch.words}", {f"rest.{k}": v for k, v in notch.changes.items()})
        for notch in scenario.game.dials.of_rest()
    ]


def _placed(dial: Dial, place: Parts, whose: str) -> list[DialSetting]:
    return [
        DialSetting(
            f"{whose}: {notch.words}" if whose else capitalised(notch.words),
            {f"{join_path(place)}.{key}" if place else key: value for key, value in notch.changes.items()},
            size,
        )
        for notch, size in zip(dial, accumulate(notch.size for notch in dial), strict=True)
    ]


def dials(scenario: Scenario, index: int, harder: bool, kept: Sequence[str]) -> Iterator[list[DialSetting]]:
    """The dials of one encounter, except those of the `kept` foes. A dial may be empty."""
    encounter = scenario.encounters[index]
    place = encounter.path
    where = encounter.name if scenario.is_series else ""
    if encounter.now and encounter.is_fight:
        yield from (_placed(dial, (), where) for dial in future_dials(encounter, scenario.schedule[0], harder, kept))
        return
    foes = [(path, group) for path, group in scenario.groups() if path[:-1] == (*place, "foes") and group.sheet.count]
    changeable = [(path, group) for path, group in foes if not find(group.name, kept)]
    for path, group in sorted(changeable, key=lambda pair: -pair[1].sheet.count)[:MOST_GROUPS]:
        for dial in _of_group(scenario, encounter, group, harder):
            yield _placed(dial, path, f"{where}, {group.name}" if where else group.name)
    if foes:
        last = encounter.rules.rules.max_rounds
        of_rounds = (_rounds(encounter, key, harder, last) for key in ("wins", "loses"))
        for dial in (_surprise(encounter, harder), *of_rounds, *_door(encounter)):
            yield _placed(dial, place, where)
    if encounter.hazard:
        for dial in (_damage(encounter.hazard, harder), _needs(encounter.hazard, harder)):
            yield _placed(dial, place, where)
    if index:
        yield _placed(_rests(scenario, encounter, harder), place, where)
