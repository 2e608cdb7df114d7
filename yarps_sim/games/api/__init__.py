"""What a game provides, and the parts that it is built from."""
