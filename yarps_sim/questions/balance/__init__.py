"""`balance`: which rule numbers drive the game, and which values of them reach a designer's goals."""
