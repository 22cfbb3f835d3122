"""Numbers that are not whole: decimal coefficients, and real variables."""
