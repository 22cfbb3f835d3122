"""The linear relaxation: its rows, the simplex method, cuts and exact certificates."""
