"""House rules that are written in Python."""
