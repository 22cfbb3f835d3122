"""Runs of a back end, and the questions that take several runs."""
