"""Rewrites a problem into one that is easier to search, and maps its solutions back."""
