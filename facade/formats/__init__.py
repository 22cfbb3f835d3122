"""Models and values written as JSON or as Python, and read back."""
