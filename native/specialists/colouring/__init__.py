"""Graph colouring: variables that must differ, with a common range of values."""
