"""YARPS's numbers, tables and rulings."""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, PlainValidator, model_validator

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, fold, get, one_slip, unknown
from yarps_sim.games.api.rules import Rules, choice, ready_made, rule, ruling
from yarps_sim.games.api.validation import (
    Amount,
    ByName,
    FightDice,
    Model,
    Switch,
    Text,
    as_table,
    listed,
    one_of,
    read_whole,
    switchable,
    whole,
)
from yarps_sim.games.yarps.ranks import (
    ATTRIBUTES,
    FAIR,
    RANKS,
    STANDING,
    read_difficulty,
    read_rank,
    read_rank_or_station,
)
from yarps_sim.games.yarps.resolution_table import Contest, ResolutionTable

TABLE = {"-4": "CF", "-3": "F", "-2": "F", "-1": 3, "0": 5, "1": 7, "2": "S", "3": "S", "4": "S", "5": "CS"}
WEAPON_SKILLS = {
    "unarmed": ["Atemi-Waza", "Jujutsu", "Sumai"],
    "small": ["Tanto-jutsu", "Jittlejutsu", "Jojutsu", "Kamajutsu", "Nunchaku-Te", "Shuriken-jutsu"],
    "sword": ["Kenjutsu", "Iaijutsu", "Ni-To-Kenjutsu"],
    "spear": ["Sojutsu", "Yari-Nage-jutsu"],
    "staff": ["Bojutsu"],
    "bow": ["Kyujutsu"],
}
COMBAT_SKILL = "combat skill"  # in prices, whichever skill he fights with
Steps = Annotated[int, whole(-100, 100)]


def _read_table(value: object) -> dict[int, Any]:
    entries: dict[int, Any] = {}
    for key, entry in as_table(value).items():  # of "1" and "+1", the later counts
        with at(key):
            word = isinstance(entry, str) and not entry.strip().isdigit()
            margin = read_whole(key, -100, 100)
            entries[margin] = choose("entry", entry, ("CF", "F", "S", "CS")) if word else read_whole(entry, 0, 1000)
    return entries


def _joined(name: str) -> str:
    return fold(name).replace("_", "")


def _check_rising(prices: list[int], free: int) -> list[int]:
    if len(prices) != len(RANKS) or prices[free] or any(a >= b for a, b in pairwise(prices)):
        raise InputError(f"{shown(prices)} should be 7 rising prices, Terrible to Superb, with 0 for {RANKS[free]}.")
    return prices


def _check_each(each: dict[str, list[int]]) -> dict[str, list[int]]:
    """Check special prices. A name is taken as a skill's unless it is, or misspells, an attribute's."""
    standard = (*ATTRIBUTES, *STANDING, COMBAT_SKILL)
    for name, prices in each.items():
        with at(name):
            if not find(name, standard) and any(one_slip(name, known) for known in standard):
                raise unknown("name", name, standard)
            _check_rising(prices, FAIR if find(name, ATTRIBUTES + STANDING) else 0)
    return each


PriceList = list[Annotated[int, whole(-10_000, 10_000)]]


class YarpsCosts(Model):
    skill: Annotated[PriceList, AfterValidator(lambda prices: _check_rising(prices, 0))]
    attribute: Annotated[PriceList, AfterValidator(lambda prices: _check_rising(prices, FAIR))]
    each: Annotated[dict[str, PriceList], ByName, AfterValidator(_check_each)]


class MostPoints(Model):
    skill: Amount
    attribute: Amount


class TrainingTimes(Model):
    weeks_per_skill_point: Amount
    months_per_attribute_point: Amount
    factor_per_handicap: Amount


class YarpsWound(Model):
    hits: Annotated[int, whole(1, 100)]
    attack: Steps = 0
    guard: Steps = 0


class Resolution(Model):
    roll: FightDice = "4dF"  # type: ignore[assignment]
    against: FightDice = "4dF"  # type: ignore[assignment]
    ties: Annotated[str, one_of("winner of ties", ("defender", "attacker"))] = "defender"
    critical: Annotated[int, whole(1, 1_000_000)] = 5


class YarpsRules(Rules):
    table: Annotated[dict[int, Any], PlainValidator(_read_table)] = rule(
        TABLE, "text", "By rank minus difficulty: chances out of the die, or a sure result. The ends extend outward"
    )
    die: Annotated[int, whole(1, 1000)] = rule(10, "text", "The sides of the die that a check rolls")
    weapons: Annotated[dict[str, Steps], ByName] = rule(
        {"unarmed": -1, "small": 0, "sword": 1, "spear": 2, "staff": 0, "bow": 1},
        dict.fromkeys(("unarmed", "small", "sword", "spear"), "text"),
        "Steps added to attack",
        [{"bow": 0}, {"bow": 2}, {"staff": 1}],
    )
    weapon_skills: Annotated[dict[str, Annotated[list[Text], listed(lambda text: text.split(","))]], ByName] = rule(
        WEAPON_SKILLS, "text", "The skills of each weapon. Where combat_skill is left out, the best of them is used"
    )
    missile_weapons: Annotated[list[Text], listed(lambda text: text.split(","))] = ruling(
        (["bow"], ["bow", "spear"]), "The weapons that attack from afar"
    )
    armour: Annotated[dict[str, Steps], ByName] = rule(
        {"none": -2, "light": -1, "normal": 0, "full": 1, "heavy": 2}, "text", "Steps added to guard"
    )
    attack_bonus: Steps = rule(0, "text", "Steps added to everyone's attack")
    hits_to_down: Annotated[int, whole(1, 100)] = rule(1, "text", "Successes that put a defender down")
    health_check: Annotated[int, PlainValidator(read_difficulty)] = rule(
        "Routine", "text", "What Health is checked against, after first aid"
    )
    budget: Amount = rule(50, "text", "Points for a character")
    max_refund: Amount | None = rule(None, "ours", "The most that negative attributes refund in all")
    costs: YarpsCosts = rule(
        {"skill": [0, 1, 2, 4, 8, 16, 32], "attribute": [-20, -10, -5, 0, 1, 6, 11], "each": {}},
        "text",
        "The points at which each rank begins, Terrible to Superb. Under each, any one may have its own",
    )
    most_points: MostPoints = rule({"skill": 64, "attribute": 20}, "text", "Where Superb ends")
    training: TrainingTimes = rule(
        {"weeks_per_skill_point": 1, "months_per_attribute_point": 1, "factor_per_handicap": 2},
        "text",
        "Time to improve. The handicaps to a skill are no teacher, no school and outside one's type",
    )
    clamp_attack: Switch = ruling((False, True), "Whether an attack stops at Terrible and Superb, as the table does")
    speed_order: str = choice(("points", "rank"), "Whether part-way Speed points count in the turn order")
    guard_from: str = choice(
        ("skill", "skill_or_dexterity"),
        "Armour is added to the combat skill, or to Dexterity where that is better",
    )
    part_way: str = choice(
        ("edge", "none"), "Whether, in the same rank of skill, the attacker with more points has one more chance in ten"
    )
    part_way_in_checks: Switch = ruling(
        (True, False), "Whether that edge also counts in an opposed check, for or against the one who rolls", "text"
    )
    first_aid: str = choice(
        ("held_field", "all", "none"), "Who gets first aid: all but the side that lost, everyone, or nobody"
    )
    medicine_helps: Switch = ruling(
        (True, False), "Whether a standing ally's Medicine takes the place of a lower Health, in the check afterwards"
    )
    wounds: Annotated[
        Annotated[list[YarpsWound], listed()] | None, switchable([{"hits": 1, "attack": -1, "guard": -1}])
    ] = ready_made("Rows of hits, attack and guard: with that many hits taken, attack and guard change by that much")
    resolution: Annotated[Resolution | None, switchable({})] = ready_made(
        "In place of the table: margin + roll (4dF) - against (4dF) succeeds above 0, and kills at critical (5)"
    )

    @model_validator(mode="after")
    def _chances_fit_the_die(self) -> "YarpsRules":
        for margin, entry in self.table.items():
            if isinstance(entry, int) and entry > self.die:
                raise InputError(f"{entry} chances do not fit a die of {self.die} sides.", "table", str(margin))
        return self

    @model_validator(mode="after")
    def _weapons_are_known(self) -> "YarpsRules":
        """Refuse misspelt weapons. Other unknown names may be defined by a later file."""
        for key in ("missile_weapons", "weapon_skills"):
            for name in getattr(self, key):
                if not find(name, self.weapons) and any(one_slip(name, weapon) for weapon in self.weapons):
                    raise unknown("weapon", name, self.weapons, key)
        return self

    def is_skill_of(self, weapon: str, skill: str) -> bool:
        """Whether the skill is one of the weapon's, ignoring hyphens, as in Tanto-jutsu."""
        return any(_joined(skill) == _joined(name) for name in get(self.weapon_skills, weapon, ()))

    @cached_property
    def resolution_table(self) -> ResolutionTable:
        codes: Table = {"CF": -1, "F": 0, "S": self.die, "CS": self.die + 1}
        margins = range(min(self.table), max(self.table) + 1)
        entries = []
        for margin in margins:
            while margin not in self.table:  # a gap reads the next entry towards 0
                margin += 1 if margin < 0 else -1
            entries.append(self.table[margin])
        contest = None
        if resolution := self.resolution:
            contest = Contest(
                resolution.roll, resolution.against, 0 if resolution.ties == "attacker" else 1, resolution.critical
            )
        return ResolutionTable(margins.start, tuple(codes.get(entry, entry) for entry in entries), self.die, contest)

    def clamped(self, attack: int) -> int:
        return min(max(attack, 0), len(RANKS) - 1) if self.clamp_attack else attack

    def prices(self, kind: str, *names: str) -> list[int]:
        """Where each rank of a `skill` or an `attribute` begins. The first name with prices of its own counts."""
        for name in names:
            prices: list[int] | None = get(self.costs.each, name)
            if prices and (kind == "attribute") == bool(find(name, ATTRIBUTES + STANDING)):
                return prices
        return self.costs.attribute if kind == "attribute" else self.costs.skill

    def points(self, kind: str, value: object, *names: str) -> int:
        """Read the points of a skill or an attribute, given as points or as a rank."""
        prices = self.prices(kind, *names)
        if isinstance(value, str) and fold(value)[:1].isalpha():
            return prices[
                read_rank_or_station(value) if kind == "attribute" and find("Rank", names) else read_rank(value)
            ]
        return read_whole(value, prices[0], max(prices[-1], getattr(self.most_points, kind)))

    def step(self, kind: str, points: int, *names: str) -> int:
        return bisect_right(self.prices(kind, *names), points) - 1
