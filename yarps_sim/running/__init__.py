"""Where and how much to play: executors, stages and progress."""
