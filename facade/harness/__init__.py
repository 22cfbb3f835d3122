"""Runs back ends side by side, and finds and shrinks their disagreements."""
