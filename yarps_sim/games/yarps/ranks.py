"""The names of YARPS's ranks, difficulties and attributes."""

import re

from yarps_sim.base.names import MINUS_SIGNS, choose, find, unknown

RANKS = ("Terrible", "Poor", "Mediocre", "Fair", "Good", "Great", "Superb")
FAIR = RANKS.index("Fair")
_NAMED = ("Trivial", "Simple", "Routine", "Difficult", "Hard", "Very Hard", "Impossible")
DIFFICULTIES = {
    "Trivial-2": -2,
    "Trivial-1": -1,
    **{name: step for step, name in enumerate(_NAMED)},
    "Impossible+1": 7,
    "Impossible+2": 8,
}
ATTRIBUTES = ("Strength", "Speed", "Dexterity", "Intelligence", "Willpower", "Health")
STANDING = ("Rank", "Honour")
_STATIONS = (  # the places in society for which each step of the attribute Rank stands
    ("Eta", "Yakuza", "Ninja"),
    ("Peasant", "Merchant", "Artisan", "Ordinary Artisan"),
    ("Ronin", "Weapon Artisan"),
    ("Jizi-Samurai", "Farming Samurai"),
    ("Samurai",),
    ("High Status Samurai",),
    ("Noble", "Daimyo"),
)
STATIONS = {name: step for step, names in enumerate(_STATIONS) for name in names}


def read_rank(name: object) -> int:
    return RANKS.index(choose("rank", name, RANKS))


def read_rank_or_station(name: object) -> int:
    steps = {rank: step for step, rank in enumerate(RANKS)} | STATIONS
    return steps[choose("rank", name, steps)]


def read_difficulty(name: object) -> int:
    found = re.fullmatch(r"(.+?)\s*(?:([+-])\s*(\d\d?))?", str(name).strip().translate(MINUS_SIGNS))
    if not found or not (named := find(found[1], _NAMED)):
        raise unknown("difficulty", name, DIFFICULTIES)
    return DIFFICULTIES[named] + (int(found[2] + found[3]) if found[2] else 0)
