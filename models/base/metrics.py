"""Distances between points, rounded as TSPLIB rounds them (Reinelt, 1991)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from unanim.models.base.checks import Integers

Reals = NDArray[np.float64]

ROWS_AT_ONCE = 32


def _nearest(values: Reals) -> Reals:
    return np.floor(values + 0.5)


def _squared(city: Reals, cities: Reals) -> Reals:
    return np.asarray(np.square(cities - city).sum(axis=0))


def _geographical(city: Reals, cities: Reals) -> Reals:
    def radians(degrees_and_minutes: Reals) -> Reals:
        degrees = np.trunc(degrees_and_minutes)
        # The published optima depend on this short pi.
        return 3.141592 * (degrees + 5.0 * (degrees_and_minutes - degrees) / 3.0) / 180.0

    latitude, longitude = radians(city)
    latitudes, longitudes = radians(cities)
    across = np.cos(longitude - longitudes)
    near, far = np.cos(latitude - latitudes), np.cos(latitude + latitudes)
    cosine = 0.5 * ((1.0 + across) * near - (1.0 - across) * far)
    return np.asarray(np.trunc(6378.388 * np.arccos(cosine.clip(-1.0, 1.0)) + 1.0))


Metric = Callable[[Reals, Reals], Reals]
"""Its arguments broadcast, and have the coordinates on their first axis."""

_NORMS: dict[str, Metric] = {
    "EUC": lambda city, cities: _nearest(np.sqrt(_squared(city, cities))),
    "MAN": lambda city, cities: _nearest(np.abs(cities - city).sum(axis=0)),
    "MAX": lambda city, cities: _nearest(np.abs(cities - city).max(axis=0)),
}
METRICS: dict[str, Metric] = {
    **{f"{norm}_{space}": _NORMS[norm] for norm in _NORMS for space in ("2D", "3D")},
    "CEIL_2D": lambda city, cities: np.ceil(np.sqrt(_squared(city, cities))),
    "ATT": lambda city, cities: np.ceil(np.sqrt(_squared(city, cities) / 10.0)),
    "GEO": _geographical,
}


def distances(points: Reals, metric: str) -> Integers:
    """All distances between the points, rounded by the rule of one of `METRICS`."""
    matrix = np.empty((len(points), len(points)), dtype=np.int64)
    axes = np.ascontiguousarray(points.T)
    for first in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        matrix[rows] = METRICS[metric](axes[:, rows, None], axes[:, None])
    np.fill_diagonal(matrix, 0)
    return matrix
