"""The stats that the rules of any game keep, beside those of the game itself."""

from yarps_sim.combat.shape import SIDES

PRESENT, WAITING, GONE, ABSENT = range(4)  # the stat `away`; the absent are left out of this fight
COHORT = "cohort"  # a stat in a batch: his cohort's number among all of the shape
ALERT = "alert"  # a stat of the fight: whether a check has spared the side that would be surprised
BACK = "back line"  # a stat: whether he stands in it
DOOR_RANK = "door rank"  # a stat: of those who stand, the lowest in it hold a doorway
TIER_RANK = "tier rank"  # a stat: it settles a sensible pick between alike groups whose members have equal life


def dice_stat(name: str) -> str:
    """A stat in a batch: which of all the dice of that name he has."""
    return f"kind of {name}"


def gained_stat(name: str) -> str:
    """A stat of a hero: how much his `gains` in this encounter add to that one."""
    return f"gained {name}"


def retreat_stat(side: int) -> str:
    """A stat of the fight: which of the shape's shares makes the side leave."""
    return f"retreat of {side}"


def retreating_stat(side: int) -> str:
    """A stat of the fight: whether it has ended with that side's retreat."""
    return f"{SIDES[side]} retreating"
