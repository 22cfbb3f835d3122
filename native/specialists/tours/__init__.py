"""A circuit whose arcs have costs: the travelling salesman, perhaps with side constraints."""
