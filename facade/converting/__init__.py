"""Converts the models of other libraries, in their own meaning."""
