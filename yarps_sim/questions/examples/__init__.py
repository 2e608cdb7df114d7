"""`examples`: the bundled scenarios and rosters."""
