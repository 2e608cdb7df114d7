"""The language of traits: parsing it, checking it, and turning it into steps."""
