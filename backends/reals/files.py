"""A linear program as HiGHS reads it from an MPS or LP file, and writes it to one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import highspy
import numpy as np

from unanim.backends.reals import highs
from unanim.backends.reals.matrix import Matrix, one_sided, unscaled
from unanim.backends.reals.mixed import loosen
from unanim.backends.reals.program import Program
from unanim.backends.reals.sparse import Rows
from unanim.backends.reals.trust import TRUSTED_VALUE
from unanim.errors import BackendError, ModelError, UnsupportedError
from unanim.expressions.nodes import TOLERANCE
from unanim.flat import UNGUARDED
from unanim.native.reals.network import RelationNetwork
from unanim.native.reals.relations import Sum

_WIDEST_BOUND = 1e12
"""Of an integer. A wider one, which files use for none, would let sums pass their limit."""
_KINDS = highspy.HighsVarType


@dataclass
class ProgramFile:
    """Its costs are as the file has them, also if they are to be maximised."""

    matrix: Matrix
    offset: float
    is_maximised: bool
    column_names: list[str] = field(default_factory=list)
    row_names: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    """Of each row, if it was made from a model."""
    semi_continuous: set[int] = field(default_factory=set)
    """The variables that may also be 0."""

    def columns(self) -> Iterator[tuple[float, float, bool, float]]:
        """The bounds of each, whether it is whole, and its cost."""
        matrix = self.matrix
        parts = matrix.lower, matrix.upper, matrix.whole, matrix.cost
        return zip(*(part.tolist() for part in parts), strict=True)

    def rows(self) -> Iterator[tuple[list[int], list[float], float, float]]:
        matrix = self.matrix
        columns, weights = matrix.rows.columns.tolist(), matrix.rows.weights.tolist()
        limits = zip(matrix.least.tolist(), matrix.most.tolist(), strict=True)
        for (first, end), limit in zip(pairwise(matrix.rows.starts.tolist()), limits, strict=True):
            yield columns[first:end], weights[first:end], *limit

    def written(self, kind: str) -> bytes:
        solver = highs.loaded(self.matrix)
        if solver is None:
            raise UnsupportedError("a number in the model is too large for HiGHS to write")
        solver.changeObjectiveOffset(self.offset)
        if self.is_maximised:
            solver.changeObjectiveSense(highspy.ObjSense.kMaximize)
        for place, name in enumerate(self.column_names):
            solver.passColName(place, name)
        for place, name in enumerate(self.row_names):
            solver.passRowName(place, name)
        with TemporaryDirectory() as folder:
            path = Path(folder, f"model.{kind}")
            if solver.writeModel(str(path)) == highspy.HighsStatus.kError:
                raise BackendError("HiGHS could not write the file")
            return path.read_bytes()

    def bound_integers(self) -> tuple[str, bool] | None:
        """Give every integer both bounds. Any note on a guess, and if it spares the optimum."""
        matrix = self.matrix
        lower, upper = matrix.lower, matrix.upper
        is_open = matrix.whole & (np.maximum(-lower, upper) > _WIDEST_BOUND)
        if not is_open.any():
            return None
        low, high = lower.copy(), upper.copy()
        zeros = list(self.semi_continuous)
        low[zeros], high[zeros] = np.minimum(low[zeros], 0), np.maximum(high[zeros], 0)
        sums: list[Any] = [
            Sum(columns, weights, (least - _slack(least), most + _slack(most)), UNGUARDED)
            for columns, weights, least, most in self.rows()
        ]
        # Propagation cannot round an infinite bound.
        is_rounded = (matrix.whole & ~is_open).tolist()
        box = RelationNetwork(sums, is_rounded).narrow(low.tolist(), high.tolist())
        if box is None:
            # There is no solution, so any bounds will do.
            lower[is_open] = upper[is_open] = np.clip(0, lower, upper)[is_open]
            return None
        low = np.where(matrix.whole, np.ceil(box.lower), box.lower)
        high = np.where(matrix.whole, np.floor(box.upper), box.upper)
        is_unbounded = is_open & (np.maximum(-low, high) > _WIDEST_BOUND)
        enough = self._enough(low, high)
        is_spared = is_unbounded & (np.maximum(-low, enough) <= _WIDEST_BOUND)
        is_spared[zeros] = False
        is_guessed = is_unbounded & ~is_spared
        middle = np.clip(0, low, high)
        low = np.where(is_guessed, np.maximum(low, middle - TRUSTED_VALUE), low)
        high = np.where(is_guessed, np.minimum(high, middle + TRUSTED_VALUE), high)
        lower[is_open] = np.maximum(lower, low)[is_open]
        upper[is_open] = np.where(is_spared, np.minimum(enough, high), high)[is_open]
        if not is_unbounded.any():
            return None
        name = self.column_names[(is_guessed if is_guessed.any() else is_unbounded).argmax()]
        return f"the integer {name} has no bound, and one was guessed", not is_guessed.any()

    def _enough(self, lower: Any, upper: Any) -> Any:
        """For each variable that only costs, the value that alone satisfies all of its rows."""
        matrix = self.matrix
        rows, most, _ = one_sided(matrix.rows, matrix.least, matrix.most)
        excess = rows.totals(rows.greatest_terms(lower, upper)) - most
        steps = np.where(rows.weights < 0, excess[rows.owners] / -rows.weights, np.inf)
        needed = np.where((-matrix.cost if self.is_maximised else matrix.cost) < 0, np.inf, 0.0)
        np.maximum.at(needed, rows.columns, steps)
        return np.where(np.isfinite(lower), lower, np.inf) + np.ceil(needed)


def _slack(limit: float) -> float:
    """A row holds within a tolerance, so no bound may be inferred from its exact limit."""
    return float(TOLERANCE * max(1.0, abs(limit)))


def file_of(program: Program, factor: float, constant: int) -> ProgramFile:
    """Its objective is `factor * (cost + constant)`."""
    relaxer = program.relaxer
    lower, upper = relaxer.hard.lower, relaxer.hard.upper
    box = program.narrowed(program.lower, program.upper) if relaxer.has_guards else None
    if box is not None:
        before, (lower, upper) = (lower, upper), map(np.array, (box.lower, box.upper))
        loosen(lower, upper, *before, relaxer.hard.whole)
    switched, most, origins, left_out = relaxer.switched(lower, upper)
    if len(left_out):
        raise UnsupportedError(
            "a condition cannot be written as a row, since its big M would pass 1e6: "
            "give the variables in it narrower bounds"
        )
    is_hard = np.array([row.guard == UNGUARDED for row in program.sums], bool)
    hard = unscaled([row for row in program.sums if row.guard == UNGUARDED])
    matrix = Matrix(*hard, lower, upper, relaxer.hard.whole, relaxer.hard.cost * factor + 0.0)
    matrix = matrix.extended(switched, np.full(len(most), -np.inf), most)
    sources = np.array(program.sources, int)
    sources = np.concatenate([sources[is_hard], sources[~is_hard][origins]])
    offset = factor * (program.offset + constant) + 0.0
    return ProgramFile(matrix, offset, factor < 0, sources=sources.tolist())


def read(text: str, kind: str) -> ProgramFile:
    """HiGHS passes over much that it cannot use with only a warning, which here is an error."""
    solver = highs.silent()
    complaints: list[str] = []
    serious = highspy.HighsLogType.kWarning, highspy.HighsLogType.kError

    def hear(event: Any) -> None:
        if event.data_out.log_type in serious:
            complaints.append(" ".join(event.message.partition(":")[2].split()))

    solver.setOptionValue("log_to_console", False)
    solver.setOptionValue("output_flag", True)
    solver.cbLogging.subscribe(hear)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"model.{kind}")
        path.write_bytes(re.sub(r"\r\n?", "\n", text).encode())
        status = solver.readModel(str(path))
    if status == highspy.HighsStatus.kError or complaints:
        said = "; ".join(complaints[:2]).replace(str(path), "the file")
        raise ModelError(f"it is no valid {kind.upper()} file. HiGHS says: {said:.300}")
    if solver.getHessianNumNz():
        raise ModelError("its objective is quadratic, and only linear programs can be read")
    solver.ensureRowwise()
    lp = solver.getLp()
    if not lp.num_col_:
        raise ModelError(f"it is no {kind.upper()} file, or has no variables")
    entries = lp.a_matrix_
    rows = Rows.of_lengths(np.diff(entries.start_), entries.index_, entries.value_)
    kinds = lp.integrality_ or [_KINDS.kContinuous] * lp.num_col_
    whole = np.array([each in (_KINDS.kInteger, _KINDS.kSemiInteger) for each in kinds])
    least, most, lower, upper = (
        np.array(ends, float)
        for ends in (lp.row_lower_, lp.row_upper_, lp.col_lower_, lp.col_upper_)
    )
    semi = (_KINDS.kSemiContinuous, _KINDS.kSemiInteger)
    return ProgramFile(
        Matrix(rows, least, most, lower, upper, whole, np.array(lp.col_cost_)),
        lp.offset_,
        lp.sense_ == highspy.ObjSense.kMaximize,
        lp.col_names_,
        lp.row_names_ or [f"row_{place + 1}" for place in range(len(rows))],
        semi_continuous={place for place, each in enumerate(kinds) if each in semi},
    )
