"""The numbers within which HiGHS's proofs about integers count.

They come from fuzzing with close calls. The smallest term at which a feasible model was refuted was
1e11 in an inequality, 5e7 in an equation, and 8e4 in an equation under presolve.
"""

import numpy as np

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.sparse import Vector

TRUSTED_COEFFICIENT = 10**5
TRUSTED_VALUE = 10**6
TRUSTED_TERM = 10**8
TRUSTED_TERM_OF_EQUATION = 10**6
PRESOLVED_TERM_OF_EQUATION = 10**4
_SAME_DIRECTION = 1e-11


def has_modest_numbers(matrix: Matrix) -> bool:
    return bool(
        abs(matrix.rows.weights).max(initial=0) <= TRUSTED_COEFFICIENT
        and _reach(matrix).max(initial=0) <= TRUSTED_VALUE
        and _largest_terms(matrix).max(initial=0) <= TRUSTED_TERM
        and not _has_equation_beyond(TRUSTED_TERM_OF_EQUATION, matrix)
    )


def suits_presolve(matrix: Matrix) -> bool:
    return not _has_equation_beyond(PRESOLVED_TERM_OF_EQUATION, matrix)


def _reach(matrix: Matrix) -> Vector:
    reach: Vector = np.maximum(abs(matrix.lower), abs(matrix.upper))
    return reach


def _largest_terms(matrix: Matrix) -> Vector:
    """Of each row."""
    rows = matrix.rows
    return rows.maxima(abs(rows.weights) * _reach(matrix)[rows.columns])


def _has_equation_beyond(term: int, matrix: Matrix) -> bool:
    """Those with no coefficient but ±1 do not count, as solving them for a variable is exact."""
    rows = matrix.rows
    is_heavy = (_largest_terms(matrix) > term) & (rows.maxima(abs(rows.weights)) > 1)
    if not is_heavy.any():
        return False
    is_two_sided = np.isfinite(matrix.least) & np.isfinite(matrix.most)
    return bool((is_heavy & (is_two_sided | _has_parallel(matrix))).any())


def _has_parallel(matrix: Matrix) -> Vector:
    """For each row, whether another is a multiple of it, so that the two may be an equation."""
    rows, is_open = matrix.rows, matrix.lower < matrix.upper
    point = np.random.default_rng(0).random(len(is_open)) * is_open
    sizes = rows.totals(abs(rows.weights) * is_open[rows.columns])
    directions = abs(rows @ point) / np.maximum(sizes, 1)
    order = directions.argsort()
    is_pair = np.diff(directions[order]) < _SAME_DIRECTION
    has_parallel = np.zeros(len(rows), bool)
    has_parallel[order[1:][is_pair]] = has_parallel[order[:-1][is_pair]] = True
    return has_parallel & (sizes > 0)
