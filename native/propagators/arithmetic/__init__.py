"""Sums and functions of integers."""
