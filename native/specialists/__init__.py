"""Specialists: bounds and local searches for structures found in a problem."""
