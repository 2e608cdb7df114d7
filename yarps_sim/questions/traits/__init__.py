"""A game's ready-made traits: all of them as a list, or one as the TOML that defines it."""
