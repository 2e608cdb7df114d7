"""The search for a plan, and the planning that comes before every scenario is played."""
