"""Adaptive large-neighbourhood search."""
