"""`table`: every ability against every difficulty."""
