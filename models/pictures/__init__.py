"""Shows solutions, as text and with matplotlib."""
