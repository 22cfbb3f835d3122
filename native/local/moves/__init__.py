"""Changes to the decisions that keep the structure of a model."""
