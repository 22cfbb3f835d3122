"""Readers that turn the usual benchmark file formats into plain data."""
