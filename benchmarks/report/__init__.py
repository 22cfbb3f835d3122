"""Summaries of result files, for a terminal and as a page."""
