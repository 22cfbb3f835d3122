"""Equations between words, such as `SEND + MORE = MONEY`."""

import re

from unanim import ModelError
from unanim.models.formats.text import quoted

Term = tuple[int, list[str]]
"""A sign, and the words that are multiplied."""

MAX_DIGITS = 18
"""The most digits in a word or product, which keeps every sum exact."""

_TIMES = "\N{MULTIPLICATION SIGN}"
_SIGNS = {"+": 1, "-": -1}


def parse(text: str) -> list[list[Term]]:
    """The sides of the equation, in capitals.

    An `x` multiplies if it stands alone between two words, or is small between capitals.
    """
    spelled = re.sub(r"(?<=[A-Z\d])\s*x\s*(?=[A-Z\d])", "*", text).replace(_TIMES, "*")
    tokens = re.findall(r"[^\W_]+|=+|\S", spelled.upper())

    def error(cause: str) -> ModelError:
        return ModelError(f"in the equation {quoted(text)}: {cause}")

    sides: list[list[Term]] = [[(1, [])]]
    for place, token in enumerate(tokens):
        if place % 2 == 0:
            if not all(symbol.isalpha() or symbol.isdecimal() for symbol in token):
                raise error(f"expected a word, found {quoted(token)}")
            sides[-1][-1][1].append(token)
        elif token in _SIGNS:
            sides[-1].append((_SIGNS[token], []))
        elif token in ("=", "=="):
            sides.append([(1, [])])
        elif token not in ("*", "X"):
            raise error(f"expected +, -, x, * or = before {quoted(token)}")

    if len(tokens) % 2 == 0:
        raise error("a word is missing at the end")
    if len(sides) == 1:
        raise error("there is no =")
    if len(tokens) == 2 * len(sides) - 1:
        raise error("there is no operator; to multiply, write * or put spaces round the x")
    if any(len("".join(words)) > MAX_DIGITS for side in sides for _, words in side):
        raise error(f"a word or product may have at most {MAX_DIGITS} digits")
    return sides
