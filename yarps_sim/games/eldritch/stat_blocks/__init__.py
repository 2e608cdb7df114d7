"""ParsedBlock Eldritch's published stat blocks."""
