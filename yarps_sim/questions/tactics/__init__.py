"""`tactics`: the best plan that a table could follow."""
