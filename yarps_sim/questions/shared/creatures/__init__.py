"""The creatures of a bestiary, and how many of each it takes to endanger a party. `rate` and `suggest` share this."""
