"""One module for each family of constraints."""
