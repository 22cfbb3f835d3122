"""Reads tasks with a choice of modes, and set-up times, off a flat problem."""
