"""An optimal basis, kept for a later solve under similar bounds."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.solver import Solver

TIGHT: Final = 0.0
"""In place of a pricing weight, for a slack that is not basic."""
NEAR: Final = 8
"""Within so many changes, plus a quarter of the basic columns, pivots beat a new factorisation."""


@final
class WarmStart:
    """It names rows as the program does, so it outlasts the coming and going of cuts."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        simplex = solver.simplex
        positions = simplex.positions
        columns = vec[i64](capacity=len(solver.rows))
        weights = vec[float](capacity=2 * len(solver.rows))
        for slack in simplex.slacks:
            is_basic = positions[slack] != NONE
            weights = append(weights, simplex.weights[slack] if is_basic else TIGHT)
        for column in range(solver.program.width()):
            if positions[column] != NONE:
                columns = append(columns, column)
                weights = append(weights, simplex.weights[column])
        self.rows = solver.rows[:]
        self.columns = columns
        """The basic ones."""
        self.weights = weights
        """The pricing weights of the rows' slacks, and then those of the columns."""
        simplex.work += 20 + (len(positions) >> 1) + len(weights)

    def resume(self) -> None:
        """Bring the solver back to this basis and its tight cuts, unless it is near."""
        solver = self.solver
        simplex = solver.simplex
        changes = self._changes()
        if 4 * changes <= 4 * NEAR + len(self.columns):
            return
        rows = self.rows
        for place in range(len(rows)):
            if self.weights[place] == TIGHT and not solver.is_active(rows[place]):
                solver.activate(rows[place])
        simplex.prepare()
        wanted = simplex.positions[:]
        for column in range(solver.program.width()):
            wanted[column] = NONE
        for slack in simplex.slacks:
            wanted[slack] = 0
        for place in range(len(rows)):
            if rows[place] != NONE and solver.is_active(rows[place]):
                slack = simplex.slacks[solver.places[rows[place]]]
                if self.weights[place] == TIGHT:
                    wanted[slack] = NONE
                    # Otherwise a rounding error could send it to its far bound.
                    simplex.directions[slack] = 1.0
                else:
                    simplex.weights[slack] = self.weights[place]
        for number in range(len(self.columns)):
            wanted[self.columns[number]] = 0
            simplex.weights[self.columns[number]] = self.weights[len(rows) + number]
        simplex.move_to(wanted, changes)

    def _changes(self) -> i64:
        """How many of its basic columns and tight rows are no longer so."""
        solver = self.solver
        simplex = solver.simplex
        changes: i64 = 0
        for column in self.columns:
            changes += i64(simplex.positions[column] == NONE)
        for place in range(len(self.rows)):
            row = self.rows[place]
            if self.weights[place] == TIGHT:
                changes += i64(
                    not solver.is_active(row) or not simplex.is_tight(solver.places[row])
                )
        simplex.work += len(self.weights)
        return changes
