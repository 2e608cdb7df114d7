"""`table`: every ability against every difficulty. `train`: how long an improvement takes."""
