"""Explains `numpy_array[x]`, where `x` is a variable.

NumPy discards the error of `__index__`, and then tries to convert the index to an array. That
conversion is our only chance to speak, and only the caller's instruction tells it from others.
"""

import sys
from opcode import opmap
from types import FrameType
from typing import NoReturn

from unanim.errors import ModelError

# From Python 3.14 on, a subscript is the binary operator number 26.
_SUBSCRIPT = bytes(
    [opmap["BINARY_SUBSCR"]] if "BINARY_SUBSCR" in opmap else [opmap["BINARY_OP"], 26]
)


def refuse_subscript(caller: FrameType) -> None:
    if caller.f_code.co_code.startswith(_SUBSCRIPT, caller.f_lasti):
        raise ModelError(
            "a NumPy array cannot be indexed by variables: write `cp.array(values)[i]` or "
            "cp.element(values, i) for `values[i]`"
        )


class NoArrayInterface:
    """An `__array_interface__` that is always absent."""

    def __get__(self, instance: object, owner: object = None) -> NoReturn:
        refuse_subscript(sys._getframe(1))
        raise AttributeError("__array_interface__")
