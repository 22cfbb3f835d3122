"""Rewrites a problem as a program over Booleans."""
