"""From a combat's traced rules to functions that call numpy."""
