"""`sheet`: each combatant as the program understood them."""
