"""Constraints and propagators that the structure of a schedule adds to the tree searches."""
