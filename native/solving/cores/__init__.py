"""Searches that work with cores: sets of assumptions that cannot all hold."""
