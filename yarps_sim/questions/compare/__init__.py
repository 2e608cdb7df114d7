"""`compare`: what each variant changes, on the same dice."""
