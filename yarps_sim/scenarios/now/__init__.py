"""A fight in progress: reading `[now]`, and starting a combat from it."""
