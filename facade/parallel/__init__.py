"""Runs tasks side by side, on local processes or on a cluster."""
