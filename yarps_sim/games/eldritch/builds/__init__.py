"""Spending points on Eldritch characters."""
