"""What the two search loops have in common."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.search.branching import (
    CHEAPEST,
    DEFAULT_WINDOW,
    EVERY_VARIABLE,
    FIRST_FAIL,
    INPUT_ORDER,
    MEDIAN,
    RANDOM,
    VALUE_ORDERS,
    VARIABLE_ORDERS,
    Brancher,
)
from unanim.native.settings import Statistics
from unanim.native.support.buffers import filled

SOLUTION: Final = 0
EXHAUSTED: Final = 1
UNFINISHED: Final = 2

NO_LIMIT: Final = (1 << 63) - 1


@mypyc_attr(allow_interpreted_subclasses=True)
class Search:
    """A resumable search of one engine."""

    def __init__(self, builder: Builder, statistics: Statistics) -> None:
        self.builder = builder
        self.engine = builder.engine
        self.domains = builder.domains
        self.statistics = statistics
        self.objective = builder.objective
        self.limit: i64 = NO_LIMIT
        """The greatest value of the objective variable that is still of interest."""
        self.is_exhausted = not builder.feasible
        for advice in builder.problem.advice:
            if VALUE_ORDERS.index(advice.value_order) in (MEDIAN, RANDOM):
                for variable in advice.variables:
                    builder.domains.track(engine_variable(variable))
        self.weights = builder.failure_weights.items = filled(len(builder.domains.roles), 1)

    def run(self, work: i64) -> i64:
        """Search for about `work` units, until a `SOLUTION`, `EXHAUSTED` or `UNFINISHED`."""
        raise NotImplementedError

    def demand_better(self, objective: int) -> None:
        """From now on, look only for solutions below `objective`."""
        raise NotImplementedError

    def solution(self, size: i64) -> list[int]:
        """The values of the problem's first `size` variables."""
        lowers = self.domains.lowers
        values: list[int] = [lowers[engine_variable(variable)] for variable in range(size)]
        for variable in self.builder.dropped:
            if variable < size:
                values[variable] = int(self.domains.is_true(self.builder.aliases[variable]))
        return values

    def bound(self) -> int:
        """A lower bound on the objective of every solution that is still of interest."""
        return int(self.domains.root_lowers[self.objective]) * int(self.builder.objective_scale)

    def limit_for(self, objective: int) -> i64:
        return (objective - 1) // int(self.builder.objective_scale)

    def note_failure(self, decided: i64) -> None:
        self.statistics.failures += 1
        self.weights[self.domains.conflict_variable >> 1] += 1
        if decided != NONE:
            self.weights[decided >> 1] += 1

    def advised_branchers(self, among: set[int] | None = None) -> list[Brancher]:
        return [
            self.builder.ordered_brancher(
                self.builder.variables(
                    [v for v in advice.variables if among is None or v in among]
                ),
                VARIABLE_ORDERS.index(advice.variable_order),
                VALUE_ORDERS.index(advice.value_order),
                EVERY_VARIABLE,
            )
            for advice in self.builder.problem.advice
        ]

    def default_branchers(self) -> list[Brancher]:
        """Branchers that between them fix every variable."""
        builder = self.builder
        problem = builder.problem
        costs = problem.costs | problem.objective
        leading = vec[i64]()
        trailing = vec[i64]()
        for own in builder.own_variables:
            leading = append(leading, own)
        for variable in range(len(problem.lower)):
            signed = engine_variable(variable)
            if self.domains.is_fixed(signed) or variable in builder.dropped:
                continue
            is_late = variable >= problem.declared or (
                len(builder.deferred) > 0 and signed in builder.deferred
            )
            if problem.objective and costs.get(variable, 0) < 0:
                signed ^= 1
            if is_late:
                trailing = append(trailing, signed)
            else:
                leading = append(leading, signed)
        return [self.brancher(leading, FIRST_FAIL), self.brancher(trailing, INPUT_ORDER)]

    def brancher(self, variables: vec[i64], order: i64) -> Brancher:
        return self.builder.ordered_brancher(variables, order, CHEAPEST, DEFAULT_WINDOW)
