"""Bounds and local searches for tasks under precedences and resources."""
