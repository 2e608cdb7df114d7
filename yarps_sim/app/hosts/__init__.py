"""Where the page runs: a local server, or a static site."""
