"""Why a model is infeasible, and how to repair it."""
