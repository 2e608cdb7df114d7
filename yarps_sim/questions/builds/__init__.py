"""`builds`: the best that a budget can buy, against each other or against given foes."""
