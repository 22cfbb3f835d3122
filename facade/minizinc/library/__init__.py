"""The solver library that the MiniZinc compiler flattens against, which keeps our globals whole."""
