"""The constraints that the engine runs itself, without a queue."""
