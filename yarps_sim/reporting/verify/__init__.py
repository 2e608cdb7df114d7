"""Checking a report against a rerun."""
