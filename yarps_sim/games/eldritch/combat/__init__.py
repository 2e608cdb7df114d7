"""Eldritch's rules in a fight."""
