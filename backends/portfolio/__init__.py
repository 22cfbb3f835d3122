"""Runs the native engine on many cores and, as `auto`, beside CP-SAT."""
