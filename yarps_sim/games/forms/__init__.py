"""The forms of the GM's page, as data."""
