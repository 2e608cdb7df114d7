"""Spending points on YARPS characters."""
