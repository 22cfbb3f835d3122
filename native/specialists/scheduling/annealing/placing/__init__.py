"""Turns a list of activities into a schedule."""
