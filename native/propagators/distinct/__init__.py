"""Constraints on how often values are taken."""
