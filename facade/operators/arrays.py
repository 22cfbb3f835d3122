"""Enters the functions behind an array's methods."""

from unanim.catalogue.element import by_expressions
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.expressions.arrays import Array, array, operations
from unanim.expressions.arrays.methods import METHODS, Methods
from unanim.labels import grouping, selection
from unanim.operators import numpy_functions, statistics


def install_array_methods() -> None:
    methods: Methods[Array] = METHODS
    methods.array = array
    methods.combine = operations.combine
    methods.elementwise = operations.elementwise
    methods.matrix_product = operations.matrix_product
    methods.by_expressions = by_expressions
    methods.numpy_function = numpy_functions.apply
    methods.reductions = {
        "min": minimum,
        "max": maximum,
        "mean": statistics.mean,
        "spread": statistics.spread,
        "deviation": statistics.deviation,
        "variance": statistics.variance,
    }
    methods.by_labels = selection.by_labels
    methods.by_names = selection.by_names
    methods.by_positions = selection.by_positions
    methods.at_rows = selection.at_rows
    methods.aligned = selection.aligned
    methods.grouped = grouping.grouped
    methods.windows = grouping.windows
    methods.shifted = grouping.shifted
    methods.reduced_levels = grouping.reduced_levels
