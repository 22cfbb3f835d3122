"""MiniZinc models written for Chuffed."""
