"""Lower bounds on the time that a schedule takes."""
