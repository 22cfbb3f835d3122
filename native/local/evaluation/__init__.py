"""The graph from decisions to derived values and violations, and its evaluator."""
