"""Branch and bound on the linear relaxation."""
