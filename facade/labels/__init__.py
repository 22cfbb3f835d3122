"""Selecting and grouping the cells of an array by label."""
