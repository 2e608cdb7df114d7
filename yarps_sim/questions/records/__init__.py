"""`records`: the fights that `fight` counts, row by row."""
