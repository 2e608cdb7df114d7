"""A YARPS combatant, from entry to sheet."""
