"""`sweep`: a fight for every cell of a grid."""
