"""The options that make the native back end search as a textbook does."""

from collections.abc import Mapping
from typing import Final

from unanim.errors import ModelError

CHOICES: Final = {
    "inference": ("generate", "none", "forward", "arc", "global"),
    "variables": ("static", "mrv", "degree", "mrv_degree"),
    "values": ("ordered", "lcv", "split"),
    "on_failure": ("backtrack", "backjump", "learn"),
}
DEFAULTS: Final = {name: choices[0] for name, choices in CHOICES.items()} | {"inference": "arc"}
TEXTBOOK_OPTIONS: Final = (*CHOICES, "brancher")
OBSERVER: Final = "_observer"
"""The option through which a trace listens."""
DEFAULT_LIMIT: Final = 2000
"""How many steps a trace records."""


def is_textbook(options: object) -> bool:
    if not options:
        return False
    return isinstance(options, Mapping) and not options.keys().isdisjoint(TEXTBOOK_OPTIONS)


def chosen(options: Mapping[str, object]) -> dict[str, str]:
    """The checked value of each option in `CHOICES`."""
    for name in options:
        if name not in (*TEXTBOOK_OPTIONS, OBSERVER):
            raise ModelError(
                f"textbook search has no option {name!r}; it has {', '.join(TEXTBOOK_OPTIONS)}"
            )
    values = {}
    for name, choices in CHOICES.items():
        given = options.get(name, DEFAULTS[name])
        # On a command line, `inference=None` arrives as Python's None.
        value = str(given).lower().replace("-", "_")
        if value not in choices:
            raise ModelError(f"{name} must be one of {', '.join(choices)}, not {given!r:.80}")
        values[name] = value
    return values
