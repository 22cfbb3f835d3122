"""What the adapters of the outside solvers have in common."""
