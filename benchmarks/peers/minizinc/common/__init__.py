"""The parts of MiniZinc models that both solvers share."""
