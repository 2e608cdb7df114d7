"""`prices`: a table of prices under which points predict who wins."""
