"""Measuring predictors on held-out text."""
