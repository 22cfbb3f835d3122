"""Constraints on graphs that are given by successor variables."""
