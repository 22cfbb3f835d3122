"""The six comparisons."""

import operator
from collections.abc import Callable
from typing import Any, Final

# Relations are numbered so that `relation ^ 1` is the opposite one.
EQ: Final = 0
NE: Final = 1
LE: Final = 2
GT: Final = 3
GE: Final = 4
LT: Final = 5
SYMBOLS: Final = ["==", "!=", "<=", ">", ">=", "<"]
RELATIONS: Final[list[Callable[[Any, Any], Any]]] = [
    operator.eq,
    operator.ne,
    operator.le,
    operator.gt,
    operator.ge,
    operator.lt,
]
