"""Constraints on tasks in time."""
