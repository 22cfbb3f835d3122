"""Finds a fleet in the rows of a problem."""
