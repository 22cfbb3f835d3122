"""Runs searches and specialists in turn."""
