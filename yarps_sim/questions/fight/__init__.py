"""`fight`: who wins, and how dangerous it is."""
