"""The answers on the page. Each comes from the same functions as its command, in one process."""
