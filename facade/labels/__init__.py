"""Labels beyond the arrays themselves: on constraints, in saved files and in JSON."""
