"""The kinds of constraint, each defined once. docs/flat-model.md gives their meanings."""
