"""Reads a problem as activities, their options and the arcs between them."""
