"""The course of a fight: who deals the damage, who falls first, and when it is settled."""
