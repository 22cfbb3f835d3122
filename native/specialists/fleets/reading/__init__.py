"""Finds a fleet in the rows of a problem, or reads the one that the model has declared."""
