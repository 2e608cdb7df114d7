"""Snowballs, a whole game in one file. It shares no term with the bundled games, and nothing outside knows of it.

A child throws a D6 and adds his arm. Whatever passes the other's coat comes off that one's warmth.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from yarps_sim.base.merging import merge
from yarps_sim.base.names import choose, get
from yarps_sim.combat.conduct import MELEE, REACHES
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.combat.shape import Numbers
from yarps_sim.dice.expression import plain_die, read_dice
from yarps_sim.games.api.checker import Checker, Odds
from yarps_sim.games.api.conduct import attack_entries, attack_key, conduct_of, limited_attack, traits_of
from yarps_sim.games.api.entry import AttackEntry, Entry
from yarps_sim.games.api.game import Build, Game, Market, Purchase
from yarps_sim.games.api.maker import Ability, Advance, Maker
from yarps_sim.games.api.python_rules import RuleBook
from yarps_sim.games.api.rules import Rules, rule, ruling
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.validation import read_whole, validate, whole
from yarps_sim.tracing.values import equals, maximum

EXAMPLES = Path(__file__).with_name("examples")
BOUGHT, BEST = ("arm", "coat"), 3


class SnowRules(Rules):
    graze: Annotated[int, whole(0, 9)] = ruling((1, 0), "The least that a throw costs")
    prices: dict[str, list[int]] = rule({"arm": [2, 4, 6], "coat": [2, 4, 6]}, "text", "The whole price of each step")


class Child(Entry):
    arm: Annotated[int, whole(0, 1000)] = 0
    coat: Annotated[int, whole(0, 1000)] = 0
    warmth: Annotated[int, whole(1, 100_000)] = 8
    attacks: Any = 1


@dataclass(frozen=True)
class SnowMechanics(Mechanics):
    graze: int

    LIFE = "warmth"
    WORN = WRITABLE = ("warmth",)
    READABLE = ("warmth", "full_warmth", "arm", "coat")
    BEFORE_LANDING = ("force",)

    def roll(self, scene, me, attack):
        return scene.stage.roll(plain_die(6), "throw")

    def aim(self, scene, blow):
        blow["force"] = blow["roll"] + blow.attacker["arm"]
        blow["maximum"] = equals(blow["roll"], 6)

    def land(self, scene, blow):
        force = scene.hooks("force", force=blow["force"], attacker=blow.attacker, defender=blow.defender)
        return maximum(force - blow.defender["coat"], self.graze)

    def passes(self, scene, who, hazard):
        return scene.stage.roll(plain_die(6), "check") + who["arm"] >= hazard.details


class SnowChecker(Checker):
    wanted = "an arm, such as arm 2"

    def understands(self, ability):
        return str(ability).startswith("arm ")

    def check(self, bench, attempt):
        throw = read_dice(f"D6+{attempt.ability.removeprefix('arm ')}")
        (win, tie, lose), runs = bench.contest(throw, read_dice(attempt.difficulty))
        return Odds(attempt.ability, {"success": win + tie, "failure": lose}, ("success",), runs)


class SnowMaker(Maker):
    budgets = (4, 8)

    def abilities(self, entry, rules):
        def steps(name):
            return tuple(Advance(f"{name} {n}", price, {name: n}) for n, price in enumerate(rules.prices[name], 1))

        return [Ability(name, steps(name), ("prices", name), held=get(entry, name, 0)) for name in BOUGHT]


class Snowballs(Game):
    name, title = "snowballs", "Snowballs"
    credit = "Snowballs was made up for these tests."
    not_modelled = "slush"
    entry, rules, mechanics = Child, SnowRules, SnowMechanics
    traits_file = Path(__file__).with_name("traits.toml")
    book = RuleBook({"force": ("force", "attacker", "defender", "rolls", "round")}, SnowMechanics.READABLE)
    checker, maker = SnowChecker(), SnowMaker()

    def sheet(self, entry, rules, hooks):
        child = validate(Child, entry)
        traits = traits_of(child, rules.library)
        attacks = [
            limited_attack(own, attack_key(number), own.name or "throw", _reach(own), None, rules.library)
            for number, own in enumerate(attack_entries(child.attacks, AttackEntry, traits))
        ]
        figures = {"arm": child.arm, "coat": child.coat, "warmth": child.warmth}
        return Sheet(
            child,
            conduct_of(child, traits, attacks),
            Numbers(figures | {"full_warmth": child.warmth}, {}),
            speed=(child.arm,),
            points=sum([0, *rules.prices[name]][min(figures[name], BEST)] for name in BOUGHT),
            description=f"throws D6+{child.arm}",
            figures=figures,
        )

    def cast(self, sides, rules, occasion):
        return SnowMechanics(rules.graze), [[(sheet.conduct, sheet.numbers) for _, sheet in side] for side in sides]

    def knobs(self, rules):
        return {"graze": [0, 1, 2]}

    def difficulty(self, written, rules):
        return read_whole(written, 1, 20)

    def purchases(self, entry, rules):
        for name in BOUGHT:
            if (level := get(entry, name, 0) + 1) <= BEST:
                yield Purchase(f"{name} {level}", {name: level})

    def market(self, budget, kept, rules, hooks, refunds, foes, series):
        builds = []
        for arm, coat in product(range(BEST + 1), repeat=2):
            entry = merge({"arm": arm, "coat": coat}, kept)
            if (points := self.sheet(entry, rules, hooks).points) <= budget:
                builds.append(Build(f"arm {arm}, coat {coat}", entry, points, (), (arm, coat)))
        return Market(builds, len(builds), True, [], ())


def _reach(entry):
    return choose("kind of attack", entry.attack_kind or MELEE, REACHES)
