"""YARPS 1.1, by David Allan Finch."""
