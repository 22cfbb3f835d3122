"""State and propagation: what both search loops share."""
