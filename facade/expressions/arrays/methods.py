"""The functions behind an array's methods.

They take and make arrays, and some call the catalogue, so they all lie above `Array`.
`unanim.operators` enters them here.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic

from unanim.expressions.arrays.groups import AnArray, Groups
from unanim.expressions.base import Expr, Operation


class Methods(Generic[AnArray]):
    array: Callable[[object], AnArray]
    combine: Callable[[Operation, object, object], AnArray]
    elementwise: Callable[[Callable[..., Expr], AnArray], AnArray]
    matrix_product: Callable[[object, object], Any]
    by_expressions: Callable[[AnArray, tuple[Any, ...]], Any]
    numpy_function: Callable[[Any, Any, Any], Any]
    reductions: Mapping[str, Callable[[list[Any]], Expr]]
    by_labels: Callable[[AnArray, Any, bool], Any]
    by_names: Callable[[AnArray, Mapping[str, Any]], Any]
    by_positions: Callable[[AnArray, Any], Any]
    at_rows: Callable[[AnArray, object], AnArray]
    aligned: Callable[[AnArray, object, object], AnArray]
    grouped: Callable[[AnArray, object, object, str | None, object], Groups[AnArray]]
    windows: Callable[[AnArray, int | str, int, bool], Groups[AnArray]]
    shifted: Callable[[AnArray, int | str, int, object, bool], AnArray]
    reduced_levels: Callable[[AnArray, list[str], Callable[[AnArray, int], Any]], Any]


METHODS: Methods[Any] = Methods()
