"""The dual simplex method, in floating point. Nothing that it returns is trusted."""
