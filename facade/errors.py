"""The errors that unanim raises."""


class UnanimError(Exception):
    """The base of every error that unanim raises."""


class ModelError(UnanimError):
    """A mistake in the user's model or input."""


class UnsupportedError(UnanimError):
    """The chosen back end cannot represent this model."""


class GuessError(UnsupportedError):
    """A count or a list of solutions may be short, because some bounds were guessed."""


class BackendError(UnanimError):
    """A back end is missing, failed or gave a wrong answer."""


class TimeLimitError(UnanimError):
    """Time ran out before a count or an enumeration was complete."""


class RangeError(ModelError):
    """A value can pass ±2**62."""


class ArrayIndexError(ModelError, IndexError):
    """A constant index lies outside an array."""
