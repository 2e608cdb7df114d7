"""Finding, reading and writing scenario files."""
