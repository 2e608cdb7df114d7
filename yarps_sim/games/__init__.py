"""The games. Each folder holds one game's rules as data, its sheets, and what one turn does."""
