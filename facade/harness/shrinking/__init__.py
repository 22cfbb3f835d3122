"""Reduces a faulty model to a short Python file that shows the fault."""
