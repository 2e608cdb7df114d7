"""Reading Eldritch's published stat blocks."""
