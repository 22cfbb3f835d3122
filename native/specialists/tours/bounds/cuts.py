"""Inequalities of the relaxation."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64


@final
class Cut:
    """The crossings of the borders of `sets`, and the values of `columns`, add up to at least
    `limit`. Without sets, they add up to at most `limit`. A column may be listed twice.
    """

    def __init__(self, sets: vec[vec[i64]], columns: vec[i64], limit: i64) -> None:
        self.sets = sets
        self.columns = columns
        self.limit = limit
        self.is_ceiling = len(sets) == 0
        self.idle_rounds: i64 = 0


@final
class EdgeBudget:
    """The weights of the used edges add up to at most `limit`."""

    def __init__(self, weights: vec[i64], limit: i64) -> None:
        self.weights = weights
        self.limit = limit
        largest: i64 = 1
        for weight in weights:
            largest = max(largest, abs(weight))
        self.unit = float(largest)
        """What the simplex method counts as 1."""


def comb(sets: vec[vec[i64]]) -> Cut:
    """One set, or a handle and an odd number of disjoint teeth that each lie partly inside it
    (Grötschel and Padberg 1979).
    """
    return Cut(sets, vec[i64](), max(2, 3 * (len(sets) - 1) + 1))
