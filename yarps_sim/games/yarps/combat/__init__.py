"""YARPS's rules in a fight."""
