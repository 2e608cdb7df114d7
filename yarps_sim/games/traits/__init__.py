"""Traits as users write them."""
