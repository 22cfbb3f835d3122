"""Writes models as MiniZinc."""
