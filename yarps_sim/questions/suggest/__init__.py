"""Making up encounters for a party."""
