"""`rules`: every rule and ruling of a game, with its value and basis."""
