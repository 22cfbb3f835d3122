"""Spells single values for MiniZinc's two readers, of code and of JSON."""

import re
from decimal import Decimal

from unanim.errors import ModelError

LARGEST_INTEGER = 2**63 - 1
LARGEST_IN_JSON = 2**31 - 1


def identifier(name: object) -> str:
    if not isinstance(name, str) or not name.isprintable() or not re.fullmatch(r"[^'\\]+", name):
        raise ModelError(f"{name!r:.80} cannot be the name of a MiniZinc parameter")
    return f"'{name}'"


def float_literal(value: float) -> str:
    """The JSON reader refuses most exponents, so all digits are written."""
    digits = format(Decimal(repr(value)), "f")
    return digits if "." in digits else f"{digits}.0"


def json_string(text: str, place: str) -> str:
    """The JSON reader of 2.6 knows few escapes, but takes any other character as it stands."""
    if found := re.search(r"[\0\ud800-\udfff]", text):
        raise ModelError(f"{place} has the character {found[0]!a}, which MiniZinc cannot hold")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def code_string(text: str, place: str) -> str:
    return json_string(text, place).replace("\n", r"\n").replace("\r", r"\x0d")
