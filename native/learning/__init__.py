"""Explanations and conflict analysis."""
