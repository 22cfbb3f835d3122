"""MiniZinc models written for Gecode."""
