"""`tune`: the last value that keeps a goal, or the one that comes nearest to a level."""
