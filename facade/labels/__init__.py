"""Selecting and grouping by label, and labels on constraints, in saved files and in JSON."""
