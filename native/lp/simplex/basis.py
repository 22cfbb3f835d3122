"""What the simplex method needs of its basis."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.lp.simplex.sparse import Lines, SparseVector
from unanim.native.support.buffers import Stack

MAX_TRIAL_PIVOTS: Final = 70


class Basis:
    """Solves systems of equations in the basic variables, and keeps doing so as they change.

    `positions` has a number of the basis's own for each basic variable, and `NONE` for the others.
    """

    def __init__(self, columns: Lines, rows: Lines) -> None:
        self.columns = columns
        self.rows = rows
        self.slacks = vec[i64]()
        self.work: i64 = 0

    def has_room(self, height: i64) -> bool:
        return False

    def is_due(self) -> bool:
        """Whether a new factorisation would save work."""
        return False

    def factorise(self, positions: vec[i64]) -> bool:
        """False if the variables with positions were no basis, so that some have been replaced."""
        raise NotImplementedError

    def adapt(self, changed: Stack, positions: vec[i64]) -> bool:
        """Like `factorise`, if only these rows have changed. Their slacks are basic."""
        return self.factorise(positions)

    def move_to(self, wanted: vec[i64], positions: vec[i64]) -> bool:
        """Like `factorise`, for the variables that have positions in `wanted`."""
        for variable in range(len(positions)):
            positions[variable] = wanted[variable]
        return self.factorise(positions)

    def solve(
        self, given: SparseVector, positions: vec[i64], result: SparseVector, is_entering: bool
    ) -> None:
        """Express a column by the basic variables. With `is_entering`, prepare for `update`."""
        raise NotImplementedError

    def solve_transposed(
        self, given: SparseVector, positions: vec[i64], result: SparseVector
    ) -> None:
        """The multiples of the rows whose sum has these coefficients for the basic variables."""
        raise NotImplementedError

    def update(
        self,
        leaving: i64,
        entering: i64,
        row: SparseVector,
        column: SparseVector,
        overlaps: SparseVector,
        positions: vec[i64],
    ) -> None:
        """Exchange two variables, whose `row` and `column` were the last to be solved for.

        For each variable of the column, `overlaps` gets the product of its old row with `row`.
        """
        raise NotImplementedError

    def save(self) -> None:
        """Up to `MAX_TRIAL_PIVOTS` updates may follow before `restore`."""
        raise NotImplementedError

    def restore(self, positions: vec[i64]) -> None:
        raise NotImplementedError
