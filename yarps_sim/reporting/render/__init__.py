"""Writing a report."""
