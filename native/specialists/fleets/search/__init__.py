"""Local search over the routes of a fleet, with its vehicles, loads and times."""
