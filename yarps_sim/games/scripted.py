"""What traits read, since that makes an ability worth buying."""

from collections.abc import Iterable

from yarps_sim.games.entry import Sheet


def words_read(sheets: Iterable[Sheet]) -> set[str]:
    """Every name in the scripts of their traits, house rules included, as names are compared."""
    traits = (trait for sheet in sheets for trait in sheet.conduct.every_trait)
    return {word for trait in traits for _, script in trait.scripts for word in script.words}
