"""Arrays of expressions, which index, broadcast and reduce as NumPy's do, or by labels."""

# This comes first: the modules that make arrays can only be imported after it.
from unanim.expressions.arrays.core import Array, Axes, SomeAxes

# isort: split
from unanim.expressions.arrays.building import array, broadcast, has_labels
from unanim.expressions.arrays.operations import elementwise
from unanim.expressions.arrays.pairing import side_by_side, values_for

__all__ = [
    "Array",
    "Axes",
    "SomeAxes",
    "array",
    "broadcast",
    "elementwise",
    "has_labels",
    "side_by_side",
    "values_for",
]
