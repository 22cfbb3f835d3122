"""Large, loosely constrained permutations."""
