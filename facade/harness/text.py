"""Users' text on its way in from a command line."""

import ast
from collections.abc import Iterable

from unanim.errors import ModelError
from unanim.support.process_state import ignoring_warnings

BACKENDS_VARIABLE = "UNANIM_BACKENDS"


def key_values(words: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        key = key.strip()
        if not equals or not key:
            raise ModelError(f"expected key=value, not {word!r}")
        if pairs.setdefault(key, value) != value:
            raise ModelError(f"{key} is given twice, as {pairs[key]!r} and as {value!r}")
    return pairs


def literal(text: str) -> object:
    """The number, truth value, list or the like that the text spells; otherwise the text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        with ignoring_warnings("<unknown>"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text


def backend_and_options(text: str) -> tuple[str, dict[str, object]]:
    """Splits a name such as `native+learning=false`."""
    name, *options = text.split("+")
    return name, {key: literal(value) for key, value in key_values(options).items()}
