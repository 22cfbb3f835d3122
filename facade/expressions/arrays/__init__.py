"""Arrays of expressions, which index, broadcast and reduce as NumPy's do, or by labels."""

from unanim.expressions.arrays.core import Array, Axes, SomeAxes, array, broadcast, elementwise
from unanim.expressions.arrays.pairing import side_by_side, values_for

__all__ = [
    "Array",
    "Axes",
    "SomeAxes",
    "array",
    "broadcast",
    "elementwise",
    "side_by_side",
    "values_for",
]
