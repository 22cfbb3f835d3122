"""Lower bounds on the length of a tour, by linear programming."""
