"""Values in the plain containers that JSON has."""

from typing import Any

import numpy as np

from unanim.expressions.arrays.axes import Frame, text
from unanim.result import Result


def plain_values(result: Result, cells: Any) -> Any:
    """An array gives nested lists or, if it has labels, nested dicts with those as text."""
    axes = getattr(cells, "axes", None)
    values = result[cells.unlabelled() if axes else cells]
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return _nested(axes, listed) if axes else listed


def _nested(axes: Frame, values: Any) -> Any:
    if not axes:
        return values
    pairs = zip(axes[0].labels, values, strict=True)
    return {text(label): _nested(axes[1:], inner) for label, inner in pairs}
