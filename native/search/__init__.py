"""The two search loops and their heuristics."""
