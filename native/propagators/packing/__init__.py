"""Items in bins, and boxes in the plane."""
