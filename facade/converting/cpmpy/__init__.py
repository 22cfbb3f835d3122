"""Models of CPMpy."""
