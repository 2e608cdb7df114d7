"""The choices that are open to a side, plans made of them, and how a plan is laid over compiled combats."""
