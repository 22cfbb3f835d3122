"""The native engine: a lazy-clause-generation solver that knows nothing of the facade."""
