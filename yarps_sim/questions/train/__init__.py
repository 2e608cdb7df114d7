"""`train`: how long an improvement takes."""
