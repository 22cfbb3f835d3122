"""Models of OR-Tools CP-SAT."""
