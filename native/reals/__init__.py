"""Real variables: exact elimination, and interval arithmetic that rounds outwards."""
