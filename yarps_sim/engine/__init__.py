"""Compiling a combat's rules, and running them on many fights at once, on one fight, or on every roll."""
