"""`check`: one check, or millions of different ones."""
