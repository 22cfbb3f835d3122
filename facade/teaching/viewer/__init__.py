"""Draws a trace."""
