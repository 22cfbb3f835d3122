"""Cuts from what propagation infers when one Boolean is set."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.lp.cuts.pool import Candidates
from unanim.native.lp.cuts.sums import Point, RowSum
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.solver import WHOLE
from unanim.native.support.buffers import filled

WORK_PER_PROBE: Final = 1 << 16
MAX_STORED: Final = 1 << 22
LEAST_VIOLATION: Final = 0.01


@final
class Implications:
    """Probes Booleans at the root, so every kind of constraint gives cuts.

    A *literal* here is a signed variable of two values, and is true at the greater.
    """

    def __init__(self, engine: Engine, relaxation: Relaxation) -> None:
        self.engine = engine
        self.relaxation = relaxation
        self.implied: dict[int, vec[i64]] = {}
        """For a literal, pairs of a signed variable and the lower bound that it gets."""
        self.stored: i64 = 0
        self.marks = filled(len(engine.domains.lowers), 0)
        self.mark: i64 = 0

    def separate(self, candidates: Candidates, work: i64) -> None:
        point = candidates.point
        cut = RowSum(point)
        limit = self.engine.domains.work + work
        literals = vec[i64]()
        for column in range(point.width):
            if point.span(column) == 1 and point.distances[column] > WHOLE:
                variable = point.program.variables[column]
                literals = append(append(literals, variable), variable ^ 1)
        for literal in literals:
            self._probe(literal, limit)
        # The tree will meet other fractions, but cannot probe them.
        for column in range(point.width if self.engine.domains.level == 0 else i64(0)):
            if point.span(column) == 1 and len(literals) > 0:
                self._probe(point.program.variables[column], limit - (work >> 1))
                self._probe(point.program.variables[column] ^ 1, limit - (work >> 1))
        limit = point.work + work
        for literal in literals:
            if point.work < limit and literal in self.implied:
                self._offer_bounds(literal, candidates, cut)
                self._offer_clique(literal, candidates, cut)

    def _probe(self, literal: i64, limit: i64) -> None:
        engine = self.engine
        domains = engine.domains
        if domains.level > 0 or domains.work > limit or self.stored > MAX_STORED:
            return
        if domains.is_fixed(literal) or literal in self.implied:
            return
        pause_at = engine.pause_at
        engine.pause_at = domains.work + WORK_PER_PROBE
        self.relaxation.is_paused = True
        first = domains.end
        value = domains.upper(literal)
        domains.open_level()
        pairs = vec[i64]()
        if not domains.set_lower(literal, value, NO_REASON) or engine.propagate() == CONFLICT:
            pairs = append(append(pairs, literal), value + 1)
        else:
            for entry in range(first, domains.end, ENTRY):
                variable = domains.variable_at(entry)
                if variable != literal and domains.latest[variable] == entry:
                    pairs = append(append(pairs, variable), domains.lower(variable))
        engine.backtrack(0)
        self.relaxation.is_paused = False
        engine.pause_at = pause_at
        self.implied[literal] = pairs
        self.stored += 8 + len(pairs)
        domains.work += 40 + len(pairs)

    def _column(self, variable: i64) -> i64:
        return self.relaxation.columns[variable >> 1]

    def _is_reversed(self, point: Point, variable: i64) -> bool:
        return point.program.variables[self._column(variable)] != variable

    def _least(self, point: Point, variable: i64) -> i64:
        origin = point.origin(self._column(variable), self._is_reversed(point, variable))
        return -origin if self._is_reversed(point, variable) else origin

    def _rise(self, point: Point, variable: i64) -> float:
        return point.truth(2 * self._column(variable) + i64(self._is_reversed(point, variable)))

    def _add_rise(self, cut: RowSum, variable: i64, amount: i64) -> None:
        column = self._column(variable)
        is_reversed = self._is_reversed(cut.point, variable)
        cut.add(column, -amount if is_reversed else amount, cut.point.origin(column, is_reversed))

    def _offer_bounds(self, literal: i64, candidates: Candidates, cut: RowSum) -> None:
        """A variable rises by at least the literal times what that makes it rise."""
        point = candidates.point
        pairs = self.implied[literal]
        truth = self._rise(point, literal)
        point.work += 4 * len(pairs)
        for place in range(0, len(pairs), 2):
            variable = pairs[place]
            if self._column(variable) == NONE:
                continue
            rise = pairs[place + 1] - self._least(point, variable)
            if rise > 0 and float(rise) * (truth - LEAST_VIOLATION) > self._rise(point, variable):
                cut.reset(0)
                self._add_rise(cut, literal, rise)
                self._add_rise(cut, variable, -1)
                candidates.offer(cut)

    def _offer_clique(self, literal: i64, candidates: Candidates, cut: RowSum) -> None:
        """Greedily, the truest literals that all exclude each other."""
        point = candidates.point
        cut.reset(1)
        rivals = self._rivals(point, literal)
        while True:
            self._add_rise(cut, literal, 1)
            best = -1.0
            for rival in rivals:
                if self._rise(point, rival) > best:
                    best = self._rise(point, rival)
                    literal = rival
            if len(rivals) == 0 or (best < WHOLE and cut.violation() < LEAST_VIOLATION):
                break
            self.mark += 1
            for rival in self._rivals(point, literal):
                self.marks[rival] = self.mark
            rivals = vec[i64]([rival for rival in rivals if self.marks[rival] == self.mark])
        if cut.terms.size > 2 and cut.violation() >= LEAST_VIOLATION:
            candidates.offer(cut)

    def _rivals(self, point: Point, literal: i64) -> vec[i64]:
        """The literals of other columns that it is known to make false."""
        rivals = vec[i64]()
        pairs = self.implied[literal] if literal in self.implied else vec[i64]()
        point.work += 20 + 4 * len(pairs)
        for place in range(0, len(pairs), 2):
            variable = pairs[place]
            column = self._column(variable)
            is_boolean = column != NONE and point.span(column) == 1 and variable != literal
            if is_boolean and pairs[place + 1] > self._least(point, variable):
                rivals = append(rivals, variable ^ 1)
        return rivals
