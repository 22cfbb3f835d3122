"""Turns FlatZinc into a model, and solutions into FlatZinc's output format."""
