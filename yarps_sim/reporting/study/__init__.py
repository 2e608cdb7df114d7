"""Reading a study, running its sections, and filling in its text."""
