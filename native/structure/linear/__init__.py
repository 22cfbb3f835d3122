"""Bounds, filtering and branching from the linear rows under a linear objective."""
