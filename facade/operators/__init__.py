"""What the operators and methods of expressions and arrays do."""
