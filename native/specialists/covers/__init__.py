"""Exact covers: Booleans in groups, each of which has exactly one true."""
