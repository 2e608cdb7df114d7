"""Making up combatants, for the questions that judge a whole game."""


class Maker:
    """A game that does not make up combatants keeps this one, and those questions refuse it."""
