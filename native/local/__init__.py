"""Local search for any model, on one incremental evaluator."""
