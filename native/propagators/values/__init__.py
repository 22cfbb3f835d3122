"""Constraints on which values variables take."""
