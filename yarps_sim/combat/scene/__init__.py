"""What a rule can do in a fight, in layers: life, picking, attacks, conditions and events."""
