"""MiniZinc and FlatZinc: reading them, writing them, and running the `minizinc` program."""
