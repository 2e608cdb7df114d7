"""What a compiled step works on: the stats of many fights, and their dice."""
