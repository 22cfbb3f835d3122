"""The engine's own error."""


class LimitError(Exception):
    """A problem is beyond one of the engine's stated limits."""
