"""Goals such as `defeat<=5%`, `Mira.dead<=2%` or `danger<=hard`, and whether a fight is shown to keep them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import as_list, choose, find, fold
from yarps_sim.combat.shape import PARTY
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.course.measures import (
    NOT_OF_A_SERIES,
    OF_A_MEMBER,
    OF_THE_FIGHT,
    is_of_the_course,
    member_called,
)
from yarps_sim.questions.shared.course.tally import count_course
from yarps_sim.results.figures import GRAVITY, Figures, shown_to_hold
from yarps_sim.results.measures import WINS, Measure
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import EVERY_MEASURE, Condition, read_condition, split_condition

KEPT, BROKEN, CLOSE = "kept", "broken", "too close to call"
MOST_GOALS = 20
# By its unit: a level such as party=50% is reached within this much.
NEAR = {"percentage points": (0.05, "within 5 points"), "rounds": (0.5, "within half a round")}
GRAVE = ("deadly", "overwhelming", "stalemate")
OF_WINNING = ("danger", "party", "foes", "defeat")
Goal = str | Sequence[str]


def is_kept(limit: Condition, result: Figures, z: float | None = None) -> bool | None:
    """Whether a fight keeps a limit. None if sampling error leaves it open."""
    if limit.measure != "danger":
        return shown_to_hold(limit, result.measure(limit.measure, z))
    kept = {limit.holds(LABELS.index(label)) for label in result.possible_dangers(z)}
    return kept.pop() if len(kept) == 1 else None


@dataclass(frozen=True)
class Goals:
    limits: list[Condition]  # `danger` is judged by its place among the labels
    level: Condition | None  # to come nearest to
    text: str

    @property
    def conditions(self) -> list[Condition]:
        return [self.level, *self.limits] if self.level else self.limits

    @property
    def measures(self) -> list[str]:
        named = [list(GRAVITY) if goal.measure == "danger" else [goal.measure] for goal in self.conditions]
        return list(dict.fromkeys(name for names in named for name in names))

    def status(self, result: Figures, z: float | None = None) -> str:
        verdicts = [is_kept(limit, result, z) for limit in self.limits]
        if False in verdicts:
            return BROKEN
        return CLOSE if None in verdicts else KEPT

    @property
    def reported(self) -> list[str]:
        """The measures to report: the goal's, and defeat, since a fight can keep a goal and still be lost."""
        return list(dict.fromkeys([*self.measures, "defeat"]))

    def told(self, result: Figures) -> str:
        """The goal's figures, with the label and the defeats."""
        names = dict.fromkeys([*(goal.measure for goal in self.conditions), "defeat"])
        measures = [Measure.of(name) for name in names if name != "danger"]
        told = ", ".join(f"{measure.words} {measure.level(result.measure(measure.name))}" for measure in measures)
        if "danger" in names:
            return f"{result.danger}: {result.danger_reason}; {told}"
        return f"{told}; the fight is {label_in_words(result.danger)}"

    def caution(self, result: Figures) -> list[str]:
        """A warning for a fight that keeps a goal on some other measure, but is still deadly or worse."""
        if result.danger not in GRAVE or any(goal.measure in OF_WINNING for goal in self.conditions):
            return []
        return [
            f"But the goal does not make it safe. It is {label_in_words(result.danger)}: {result.danger_reason}. "
            "To mend that too, add a goal such as danger<=hard."
        ]


def as_limits(goals: Goals) -> Goals:
    """Turn a level into a narrow range, and `danger=hard` into an upper and a lower limit."""
    limits, text = [], goals.text
    for goal in goals.conditions:
        if goal.test != "=":
            limits.append(goal)
            continue
        near, within = (0, "") if goal.measure == "danger" else NEAR[Measure.of(goal.measure).unit]
        limits += [Condition(goal.measure, ">=", goal.level - near), Condition(goal.measure, "<=", goal.level + near)]
        if near:
            text += f" ({goal.measure} {within})" if goals.limits else f" ({within})"
    return Goals(limits, None, text)


def asks_for_harder(limit: Condition) -> bool:
    """Whether a limit is broken by too easy a fight. A harder one has fewer wins, and more of any other measure."""
    return limit.test.startswith("<" if limit.measure in WINS else ">")


def shortfall(limits: list[Condition], result: Figures) -> tuple[float, ...]:
    """How far a fight is from the limits, worst first. Use it only as a sort key."""

    def beyond(limit: Condition) -> float:
        sign = 1 if limit.test.startswith("<") else -1
        if limit.measure == "danger":
            label, gravity = result.severity
            return sign * (label + gravity / (1 + gravity) - limit.level) / len(LABELS)
        return sign * (result.measure(limit.measure).value - limit.level)

    return tuple(sorted(map(beyond, limits), reverse=True))


def label_in_words(label: str) -> str:
    """A danger label in words that can follow "it is"."""
    return f"a {label}" if label == "stalemate" else label


def read_measure(scenario: Scenario, name: str) -> str:
    """Read the name of a measure: a fight's, such as `defeat`, or a combatant's, such as `Mira.dead`."""
    hero, _, state = name.rpartition(".")
    if is_of_the_course(name) and scenario.is_series:
        raise InputError(NOT_OF_A_SERIES)
    if hero and is_of_the_course(name):
        return f"{member_called(hero, scenario.schedule[0])}.{fold(state)}"
    if not hero:
        try:
            return choose("measure", name, (*EVERY_MEASURE, *OF_THE_FIGHT))
        except InputError as error:
            error.syntax = "A hero's own risk is written like Mira.dead."
            raise
    members = [member for combat in scenario.schedule for member in combat.sides[PARTY]]
    names = [*(member.group.name for member in members), *(member.name for member in members)]
    hero = choose("hero", hero.removeprefix("party.").strip('"'), dict.fromkeys(names))
    return f"{hero}.{choose('state', state, (*scenario.game.states, *OF_A_MEMBER))}"


def prepare_for(measures: Sequence[str], work: Work) -> None:
    """Switch to round-by-round simulation if any of the measures needs it."""
    if followed := next(filter(is_of_the_course, measures), None):
        if work.exact:
            raise InputError(f"the solver does not follow {followed}. Leave out --exact.")
        work.counter = count_course


def read_goals(goal: Goal, scenario: Scenario) -> Goals:
    given = as_list(goal)
    texts = [part.strip() for text in given for part in str(text).split(",")]
    limits, levels = list[Condition](), list[Condition]()
    with at("goal"):
        if len(texts) > MOST_GOALS:
            raise InputError(f"give at most {MOST_GOALS} goals.")
        for text in texts:
            if isinstance(text, str) and (label := find(text, LABELS)):
                raise InputError(f"{label} is a danger label. Write 'danger={label}' or 'danger<={label}'.")
            name, test, level = split_condition(text)
            if fold(name) == "danger":
                limits.append(Condition("danger", test, LABELS.index(choose("label", level, LABELS))))
            else:
                (levels if test == "=" else limits).append(read_condition(text, partial(read_measure, scenario)))
        if len(levels) > 1 or not texts:
            raise InputError("give one or more goals like defeat<=5%, and at most one level like party=50%.")
    return Goals(limits, levels[0] if levels else None, " and ".join(texts))
