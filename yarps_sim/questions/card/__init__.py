"""`card`: one printable page for each encounter, to run it from at the table."""
