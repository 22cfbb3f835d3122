"""One constraint, alone in an engine with its usual propagators."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.engine import CONSISTENT, PAUSED, Engine
from unanim.native.kernel.literals import MAX_LITERAL_VALUE, NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import add_constraints, check_ranges, finish
from unanim.native.problem import AT_MOST, NOT_EQUAL, UNGUARDED, Problem
from unanim.native.search.base import NO_LIMIT
from unanim.native.search.branching import WIDE
from unanim.native.settings import SLICE, Settings
from unanim.native.support.bits import bit
from unanim.native.support.buffers import Stack, filled

UNKNOWN: Final = -1


def reaches_fixpoint(engine: Engine, settings: Settings) -> bool:
    """Propagate to the end, with a checkpoint now and then; False on a conflict."""
    while True:
        state = engine.propagate()
        if state != PAUSED:
            return state == CONSISTENT
        settings.checkpoint()
        engine.pause_at = engine.domains.work + SLICE


@final
class Coding:
    """Numbers the values of a domain from 0, so that even scattered ones fit a bitset."""

    def __init__(self, values: Sequence[int]) -> None:
        is_range = isinstance(values, range)
        if is_range and values[-1] - values[0] > MAX_LITERAL_VALUE:
            raise LimitError("textbook search takes at most 2**37 values for each variable")
        self.values = values
        self.first: i64 = values[0]
        self.size: i64 = len(values)
        self.listed = vec[i64]() if is_range else vec[i64](values)

    def value(self, code: i64) -> i64:
        return self.listed[code] if len(self.listed) > 0 else self.first + code

    def code_from(self, value: i64) -> i64:
        """The first code whose value is at least `value`; `size` if there is none."""
        low: i64 = 0
        high = self.size
        while low < high:
            middle = (low + high) >> 1
            if self.value(middle) < value:
                low = middle + 1
            else:
                high = middle
        return low

    def code_of(self, value: int) -> i64:
        """`NONE` for a value that it lacks."""
        if not self.values[0] <= value <= self.values[-1]:
            return NONE
        code = self.code_from(value)
        return code if self.value(code) == value else i64(NONE)


@final
class Relation:
    """Answers questions about a constraint. It is shared, so each begins at its root."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_ranges(problem)
        builder = Builder(problem, settings, False)
        has_holes = True
        for position in range(problem.declared):
            has_holes &= builder.domains.track(engine_variable(position))
        add_constraints(builder)
        finish(builder)
        self.builder = builder
        self.engine = builder.engine
        self.domains = builder.domains
        self.settings = settings
        self.variables = builder.variables(list(range(len(problem.lower))))
        for own in builder.own_variables:
            self.variables = append(self.variables, own)
        self.engine.pause_at = self.domains.work + SLICE
        self.feasible = builder.feasible and reaches_fixpoint(self.engine, settings)
        self.limit: i64 = NO_LIMIT
        """The greatest value of its objective variable that is still of interest."""
        self.disequalities: i64 = _count_plain(problem, NOT_EQUAL) if has_holes else 0
        """How many it consists of, if of nothing else. Each forbids one partner of a value."""
        self.is_exact = self.disequalities == 1 or (
            has_holes and _count_plain(problem, AT_MOST) == 1
        )
        """Whether its propagators leave only values that have a support."""
        self.splits = Stack()

    def begin(self) -> bool:
        self.engine.backtrack(0)
        self.domains.open_level()
        return self.feasible and (
            self.limit == NO_LIMIT
            or self.domains.set_upper(self.builder.objective, self.limit, NO_REASON)
        )

    def propagate(self) -> bool:
        """With every filter awake, so that the strength does not depend on earlier questions."""
        due_times = self.builder.filter_scheduler.due_times
        for number in range(len(due_times)):
            due_times[number] = 0
            self.engine.schedule.alarm = 0
        return reaches_fixpoint(self.engine, self.settings)

    def assume(self, position: i64, value: i64) -> bool:
        return self.domains.fix(engine_variable(position), value, NO_REASON) and self.propagate()

    def supports(self, position: i64, value: i64) -> bool:
        """Whether the value is part of a solution within the present domains."""
        level = self.domains.level
        self.domains.open_level()
        found = self.assume(position, value) and self.complete()
        self.engine.backtrack(level)
        return found

    def complete(self) -> bool:
        """From a fixpoint, give a value to every variable that still lacks one, if possible."""
        domains = self.domains
        splits = self.splits
        splits.clear()
        place: i64 = 0
        while place < len(self.variables):
            variable = self.variables[place]
            if domains.is_fixed(variable):
                place += 1
                continue
            half = (domains.upper(variable) - domains.lower(variable)) >> 1
            cut = domains.lower(variable) + (half if half > WIDE else i64(0))
            splits.push_pair(place, cut)
            domains.open_level()
            domains.set_upper(variable, cut, NO_REASON)
            while not reaches_fixpoint(self.engine, self.settings):
                if splits.size == 0:
                    return False
                self.engine.backtrack(domains.level - 1)
                cut = splits.pop()
                place = splits.pop()
                domains.set_lower(self.variables[place], cut + 1, NO_REASON)
        return True

    def demand_better(self) -> None:
        """After `complete`, rule out every objective value that is no better than this one."""
        problem = self.builder.problem
        lowers = self.domains.lowers
        solution: list[int] = [lowers[engine_variable(item)] for item in range(len(problem.lower))]
        self.limit = (problem.objective_of(solution) - 1) // int(self.builder.objective_scale)


def _count_plain(problem: Problem, relation: int) -> int:
    """The number of its constraints, if all are unguarded linear ones of that relation; or 0."""
    if problem.rows or problem.clauses or problem.objective:
        return 0
    for row in problem.linears:
        if row.guard != UNGUARDED or row.relation != relation:
            return 0
    return len(problem.linears) if len(problem.lower) == problem.declared else 0


@final
class PairTable:
    """Remembers the supports in a binary relation, if each domain fits one word."""

    def __init__(self, relation: Relation, first: Coding, second: Coding) -> None:
        self.relation = relation
        self.codings = vec[Coding]([first, second])
        self.words = filled(2 * max(first.size, second.size), UNKNOWN)

    def partners(self, position: i64, code: i64) -> i64:
        """A bit for each code of the other variable that goes with this one."""
        place = 2 * code + position
        if self.words[place] == UNKNOWN:
            self.words[place] = self._find_partners(position, code)
        return self.words[place]

    def _find_partners(self, position: i64, code: i64) -> i64:
        relation = self.relation
        word: i64 = 0
        if relation.begin() and relation.assume(position, self.codings[position].value(code)):
            other = self.codings[1 - position]
            for partner in range(other.size):
                if relation.supports(1 - position, other.value(partner)):
                    word |= bit(partner)
        return word
