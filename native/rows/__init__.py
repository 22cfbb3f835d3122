"""The kinds of constraint, each defined once; see docs/contributing/flat-model.md."""
