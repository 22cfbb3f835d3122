"""Finds symmetries of variables and values, and breaks them."""
