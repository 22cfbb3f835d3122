"""One adapter per solver."""
