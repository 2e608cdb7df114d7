"""`sheet`: each combatant as he was understood."""
