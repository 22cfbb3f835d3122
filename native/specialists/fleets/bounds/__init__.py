"""Branch and cut for routes."""
