"""The many fights over which `playtest` and `balance` judge a rule: making them up, playing them, and their means."""
