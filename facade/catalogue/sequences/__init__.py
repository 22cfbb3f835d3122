"""Allowed tuples and sequences."""
