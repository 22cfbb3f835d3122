"""The search for a fleet that the model has declared, with its vehicles, loads and times."""
