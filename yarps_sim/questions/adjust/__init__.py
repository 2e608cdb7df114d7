"""`adjust`: the smallest changes that bring a fight to a goal."""
