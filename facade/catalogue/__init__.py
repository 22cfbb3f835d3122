"""Global constraints and functions, each defined once by a class."""
