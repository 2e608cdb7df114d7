"""An Eldritch combatant, from his entry to his dice, pools and points."""
