"""`roll`: a dice expression's distribution, its odds against another, and samples of it."""
