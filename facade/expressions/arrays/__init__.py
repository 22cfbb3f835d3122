"""Arrays of expressions, which index, broadcast and reduce as NumPy's do, or by labels."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from unanim.expressions.arrays.building import array, broadcast, has_labels
from unanim.expressions.arrays.core import Array
from unanim.expressions.arrays.labelling import Axes, SomeAxes
from unanim.expressions.arrays.operations import elementwise
from unanim.expressions.arrays.pairing import side_by_side, values_for

ArrayLike: TypeAlias = "Array | Sequence[Any] | np.ndarray[Any, Any]"

__all__ = [
    "Array",
    "ArrayLike",
    "Axes",
    "SomeAxes",
    "array",
    "broadcast",
    "elementwise",
    "has_labels",
    "side_by_side",
    "values_for",
]
