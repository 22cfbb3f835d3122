"""Solves in floating point: models with real variables, and integer models that linearise."""
