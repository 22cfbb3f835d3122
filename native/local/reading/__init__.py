"""Turns a problem into a graph."""
