"""Local search over integer variables, for any model of sums, clauses, functions and counts."""
