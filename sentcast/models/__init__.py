"""Predictors of the next word, all on NumPy."""
