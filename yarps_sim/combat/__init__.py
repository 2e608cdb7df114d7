"""What happens in a fight of any game."""
