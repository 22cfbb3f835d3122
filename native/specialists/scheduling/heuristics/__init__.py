"""Schedule generation and local search."""
