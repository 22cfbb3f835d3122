"""Arrays, bits, sorting and random numbers, all in machine words."""
