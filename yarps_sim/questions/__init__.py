"""The questions that users ask, and their answers."""
