"""`prices`: a table of prices under which points foretell who wins."""
