"""A rating for each creature that a GM can add up, and a budget for each party."""
