"""Searches over lists of activities."""
