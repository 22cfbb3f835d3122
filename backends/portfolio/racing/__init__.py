"""Searches side by side for one solution, or for the best."""
