"""The linear relaxation as a propagator."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LAST, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.lp.allowance import Allowance
from unanim.native.lp.certificate import Certificate
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.simplex.dual import ABANDONED, CUT_OFF, OPTIMAL, UNSOLVED
from unanim.native.lp.solver import WHOLE, Solver
from unanim.native.lp.warm_start import WarmStart
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.sorting import indices

SOLVE_SLICE: Final = 1 << 20
CUTOFF_MARGIN: Final = 0.02

# The fields of a certificate in the trail's store; its multiples follow.
SERIAL: Final = 0
SCALE: Final = 1
LENGTH: Final = 2
MULTIPLES: Final = 3

# What an inference is about, if not a column.
OBJECTIVE: Final = -1
FAILURE: Final = -2


@final
class Relaxation(Propagator):
    """Bounds the objective by a linear program, and narrows variables by their reduced costs.

    The program is solved again when a bound cuts off its solution. Every inference is bounds
    propagation on one exact `Certificate`, which also explains it. The rows have propagators of
    their own, so this one may skip its turn, and does when its `Allowance` is spent.
    """

    def __init__(self, builder: Builder, solver: Solver, credit: i64) -> None:
        program = solver.program
        domains = builder.domains
        super().__init__(domains, LAST, 10)
        self.schedule = builder.engine.schedule
        self.objective = builder.objective
        self.objective_scale = builder.objective_scale
        self.objective_reach = 0.0
        self.propagated_bound = 0.0
        """The objective's lower bound before the first run."""
        self.allowance = Allowance(domains, credit)
        self.columns = filled(len(domains.roles), NONE)
        """For `variable >> 1`, its column."""
        self.program = program
        self.solver = solver
        self.certificate = Certificate(solver)
        self.lower = program.lower[:]
        self.upper = program.upper[:]
        """With `lower`, the bounds at the last run."""
        self.runs: i64 = 0
        self.solved_cell = domains.new_cell(NONE)
        """The last run on this branch that solved the program."""
        self.serial: i64 = 0
        self.added_up: i64 = NONE
        """The serial number of the certificate whose coefficients are at hand."""
        self.stored_at: i64 = NONE
        self.risen = Stack()
        """While explaining: triples of a signed variable, its bound and its coefficient."""
        self.narrowings: i64 = 0
        self.outcome: i64 = UNSOLVED
        self.warm_start: WarmStart | None = None
        """Where the next solve begins, if not at the last basis."""
        self.is_paused = False
        """While set, it ignores all changes, which must be undone afterwards."""
        self._number_columns()
        builder.engine.add(self)
        builder.engine.watch_lower(self.objective ^ 1, self)
        for variable in program.variables:
            if variable >> 1 != self.objective >> 1:
                builder.engine.watch_bounds(variable, self, variable)

    def _number_columns(self) -> None:
        for column in range(self.program.width()):
            self.columns[self.program.variables[column] >> 1] = column

    def is_solved(self) -> bool:
        """Whether the simplex holds an optimum under the current bounds."""
        return self.domains.cells[self.solved_cell] == self.runs

    def cutoff(self) -> float:
        """The worst objective that is still of interest."""
        return float(self.objective_scale) * float(self.domains.upper(self.objective))

    def solve_again(self) -> None:
        """Call this when the rows have changed."""
        self.schedule.add(self.number)

    def notify(self, tag: i64, gain: i64) -> bool:
        column = self.columns[tag >> 1]
        if column == NONE or not self.is_solved():
            return True
        value = self.solver.value(column)
        domains = self.domains
        return not float(domains.lower(tag)) - WHOLE <= value <= float(domains.upper(tag)) + WHOLE

    def propagate(self) -> bool:
        if self.is_paused:
            return True
        domains = self.domains
        self.runs += 1
        if self.outcome == ABANDONED or not self.allowance.begin_run():
            return True
        least = domains.lower(self.objective)
        self.narrowings = 0
        if self.runs == 1:
            self.propagated_bound = float(self.objective_scale) * float(least)
        roots = domains.root_lowers if domains.level > 0 else domains.lowers
        reach = max(-roots[self.objective], -roots[self.objective ^ 1])
        self.objective_reach = float(self.objective_scale) * (float(reach) + 1.0)
        if domains.level == 0 and 3 * domains.count_free(self.program.variables) < 2 * len(
            self.lower
        ):
            self.reduce(True)
        holds = self._solve_and_infer(self.cutoff() + CUTOFF_MARGIN)
        if holds and self.outcome == CUT_OFF:
            holds = self._solve_and_infer(INFINITE)
        if holds and self.outcome == OPTIMAL:
            domains.set_cell(self.solved_cell, self.runs)
        elif holds and self.outcome == UNSOLVED:
            self.solve_again()
        has_pruned = not holds or self.narrowings > 0
        has_raised = domains.lower(self.objective) > least
        self.allowance.end_run(self.outcome != UNSOLVED, has_pruned, has_raised)
        return holds

    def reduce(self, keeps_cuts: bool) -> None:
        """At the root, go on with what is left of the program."""
        for variable in self.program.variables:
            self.columns[variable >> 1] = NONE
        program = within_domains(self.program, self.domains, self.objective, keeps_cuts)
        self.domains.work += 8 * len(self.program.columns)
        self.program = program
        self.solver = Solver(program, self.solver)
        self.certificate = Certificate(self.solver)
        self.lower = program.lower[:]
        self.upper = program.upper[:]
        self._number_columns()

    def _solve_and_infer(self, cutoff: float) -> bool:
        domains = self.domains
        certificate = self.certificate
        start = self.warm_start
        self.warm_start = None
        if start is not None and start.solver is self.solver:
            start.resume()
        self._read_bounds()
        self.outcome = self.solver.solve(cutoff, SOLVE_SLICE)
        certificate.round_multipliers(self.outcome, self.objective_reach)
        domains.work += self.solver.simplex.take_work() + certificate.add_up() + 3 * len(self.lower)
        self.serial += 1
        self.added_up = self.serial
        self.stored_at = NONE

        excess = certificate.excess(self.lower, self.upper)
        weight = certificate.scale * self.objective_scale
        if weight == 0:
            return excess <= 0 or domains.fail(self._reason(FAILURE))
        least = -(-excess // weight)
        if least > domains.lower(self.objective) and not domains.set_lower(
            self.objective, least, self._reason(OBJECTIVE)
        ):
            return False
        return self._narrow(weight * domains.upper(self.objective) - excess)

    def _read_bounds(self) -> None:
        lowers = self.domains.lowers
        variables = self.program.variables
        known_lower = self.lower
        known_upper = self.upper
        for column in range(len(variables)):
            variable = variables[column]
            lower = lowers[variable]
            upper = -lowers[variable ^ 1]
            if lower == known_lower[column] and upper == known_upper[column]:
                continue
            # Resting on a bound that came from here, the objective would make all duals zero.
            if variable >> 1 != self.objective >> 1:
                known_lower[column] = lower
                known_upper[column] = upper
                self.solver.set_bounds(column, lower, upper)

    def _narrow(self, slack: i64) -> bool:
        coefficients = self.certificate.coefficients
        lower = self.lower
        upper = self.upper
        for column in range(len(coefficients)):
            coefficient = coefficients[column]
            if abs(coefficient) * (upper[column] - lower[column]) <= slack:
                continue
            variable = self.program.variables[column]
            room = slack // abs(coefficient)
            value = upper[column] - room
            if coefficient > 0:
                variable ^= 1
                value = -lower[column] - room
            if value > self.domains.lower(variable):
                self.narrowings += 1
                if not self.domains.set_lower(variable, value, self._reason(column)):
                    return False
        return True

    def _reason(self, subject: i64) -> i64:
        if not self.domains.learning:
            return NO_REASON
        store = self.domains.store
        if self.stored_at == NONE:
            multiples = self.certificate.multiples
            self.stored_at = store.size
            store.push(self.serial)
            store.push(self.certificate.scale)
            store.push(multiples.size)
            for place in range(multiples.size):
                store.push(multiples.items[place])
        store.push(self.stored_at)
        store.push(subject)
        return self.lazy_reason(store.size - 2)

    def _recall(self, stored_at: i64) -> None:
        store = self.domains.store.items
        if store[stored_at + SERIAL] == self.added_up:
            return
        certificate = self.certificate
        self.added_up = store[stored_at + SERIAL]
        certificate.scale = store[stored_at + SCALE]
        certificate.multiples.clear()
        for place in range(store[stored_at + LENGTH]):
            certificate.multiples.push(store[stored_at + MULTIPLES + place])
        self.domains.work += certificate.add_up()

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        work_before = domains.work
        self._recall(domains.store.items[detail])
        subject = domains.store.items[detail + 1]
        certificate = self.certificate
        coefficients = certificate.coefficients
        variables = self.program.variables
        weight = certificate.scale * self.objective_scale
        surplus = -certificate.bound - 1
        if subject == OBJECTIVE:
            surplus -= weight * (value - 1)
        elif subject != FAILURE:
            limit = domains.upper_before(self.objective, entry)
            premises.add_upper(self.objective, limit)
            surplus += abs(coefficients[subject]) * (1 - value) - weight * limit
        risen = self.risen
        risen.clear()
        for column in range(len(coefficients)):
            coefficient = coefficients[column]
            if coefficient == 0 or column == subject:
                continue
            variable = variables[column] if coefficient > 0 else variables[column] ^ 1
            lower = domains.lower_before(variable, entry)
            surplus += abs(coefficient) * lower
            if lower > domains.root_lowers[variable]:
                risen.push(variable)
                risen.push(lower)
                risen.push(abs(coefficient))
        domains.work += 2 * len(coefficients) + 2 * risen.size
        self._add_weakened(premises, surplus)
        self.allowance.charge(domains.work - work_before)

    def _add_weakened(self, premises: Premises, surplus: i64) -> None:
        """Spend the surplus on leaving out premises, the cheap ones first."""
        roots = self.domains.root_lowers
        risen = self.risen.items
        for shift in range(6, -1, -3):
            price_limit = surplus >> shift
            for term in range(0, self.risen.size, 3):
                price = risen[term + 2] * (risen[term + 1] - roots[risen[term]])
                if price <= min(price_limit, surplus):
                    surplus -= price
                    risen[term + 1] = roots[risen[term]]
        for term in range(0, self.risen.size, 3):
            premises.add_lower(risen[term], risen[term + 1])


def within_domains(
    program: LinearProgram, domains: Domains, objective: i64, keeps_cuts: bool = True
) -> LinearProgram:
    """What is left of a program under an engine's bounds, except for those of the objective."""
    lower = program.lower[:]
    upper = program.upper[:]
    for column in range(program.width()):
        variable = program.variables[column]
        if variable >> 1 != objective >> 1:
            lower[column] = domains.lower(variable)
            upper[column] = domains.upper(variable)
    return program.reduced(
        lower, upper, indices(program.height() if keeps_cuts else program.first_cut())
    )
