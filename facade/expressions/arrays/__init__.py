"""Arrays of expressions, which index, broadcast and reduce as NumPy's do."""

from unanim.expressions.arrays.core import Array, Axes, array, elementwise

__all__ = ["Array", "Axes", "array", "elementwise"]
