"""Searches for problems that can be written as linear rows, hard or soft, over Booleans."""
