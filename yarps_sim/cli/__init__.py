"""The command line: a thin layer over the table of questions."""
