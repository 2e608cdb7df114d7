"""Rules as programs: the values that they compute, the script language, and what happens in a fight of any game."""
