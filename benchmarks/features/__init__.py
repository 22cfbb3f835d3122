"""The `features` suite: each public feature, timed at its usual size and at ten times that."""
