"""Local search for routes."""
