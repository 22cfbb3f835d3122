"""Which values occur, and how often."""
