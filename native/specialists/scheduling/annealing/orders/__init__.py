"""Searches on the orders of the machines, from which the times follow as longest paths."""
