"""The HTML of the GM's page."""
