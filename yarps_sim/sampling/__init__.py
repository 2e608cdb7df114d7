"""Getting the counts that a question needs: solved or simulated, here or on other cores and machines."""
