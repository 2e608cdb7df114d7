"""Solving a fight by following every roll."""
