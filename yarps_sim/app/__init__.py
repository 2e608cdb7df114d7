"""The GM's page. `page.respond` is all of its logic; a server, a static site or a notebook carries its messages."""
