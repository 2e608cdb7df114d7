"""Playing many fights at once."""
