"""Rewrites and analyses of a problem before search."""
