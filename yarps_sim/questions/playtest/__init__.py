"""`playtest`: what a change does to the whole game, over many fights."""
