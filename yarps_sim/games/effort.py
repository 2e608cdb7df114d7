"""How much a combatant can give the engine to do."""

from yarps_sim.games.game import Sheet


def most_blows(sheet: Sheet, enemies: int) -> int:
    """That one of them can deal in a round."""
    reaches_all = sheet.figures.get("attack_kind") == "area" or sheet.figures.get("spells")
    attacks: int = sheet.figures.get("attacks", 1)
    return attacks * enemies if reaches_all else attacks
