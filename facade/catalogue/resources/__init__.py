"""Tasks in time, and items in space."""
