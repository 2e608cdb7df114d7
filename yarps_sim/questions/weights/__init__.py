"""`weights`: what each possible purchase adds for one character, and its fair price."""
