"""From a problem to an engine."""
