"""The scenario that a GM is editing."""
