"""Compares back ends with brute force on random models."""

# Importing these registers their samplers.
from unanim.harness.fuzzing import operators, samples

__all__ = ["operators", "samples"]
