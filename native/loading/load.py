"""Fills an engine from a problem."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.engine import CONFLICT
from unanim.native.kernel.literals import MAX_LITERAL_VALUE, TRUE
from unanim.native.loading.aliases import find_aliases, over_flags
from unanim.native.loading.builder import Builder, greatest_common_divisor
from unanim.native.loading.distinct import post_groups
from unanim.native.loading.holes import carry_holes
from unanim.native.loading.kinds import posting_functions
from unanim.native.loading.small_rows import channel_equations, forbid_by_clauses
from unanim.native.problem import AT_MOST, EQUAL, MAX_FACTOR, Linear, Problem
from unanim.native.propagators.distinct.gaps import add_gap_groups
from unanim.native.settings import Settings
from unanim.native.support.buffers import integers

MAX_SPAN: Final = (1 << 63) - 4
EARLY_PROPAGATION: Final = 1 << 22


def check_ranges(problem: Problem) -> None:
    """Refuse a problem whose differences of bounds would not fit a machine word."""
    widest = 0
    for variable in range(len(problem.lower)):
        widest = max(widest, problem.upper[variable] - problem.lower[variable])
    if widest > MAX_SPAN:
        raise LimitError("a variable spans all of -2**62..2**62; narrow it by at least 4")
    for row in problem.linears:
        if _is_too_wide(problem, row.variables, row.coefficients, widest):
            raise LimitError("a sum spans all of -2**62..2**62; narrow it by at least 4")
    if _is_too_wide(problem, list(problem.objective), list(problem.objective.values()), widest):
        raise LimitError("the objective spans all of -2**62..2**62; narrow it by at least 4")


def _is_too_wide(
    problem: Problem, variables: list[int], coefficients: list[int], widest: int
) -> bool:
    weight = 0
    for coefficient in coefficients:
        weight += abs(coefficient)
    if max(weight, widest) < MAX_FACTOR:
        return False
    least, greatest = problem.sum_range(variables, coefficients)
    return greatest - least > MAX_SPAN


def allows_learning(problem: Problem) -> bool:
    """Whether every bound of every variable can be written as a literal."""
    for variable in range(len(problem.lower)):
        if max(-problem.lower[variable], problem.upper[variable]) > MAX_LITERAL_VALUE:
            return False
    return True


def add_constraints(builder: Builder, may_drop: bool = False) -> None:
    """Post the problem. Specialists may add to it until `finish`.

    With `may_drop`, some variables have a value only in what `Search.solution` returns.
    """
    problem = builder.problem
    if problem.rows and problem.linears and not builder.domains.learning:
        problem = add_gap_groups(builder)
    for variable, values in problem.values.items():
        builder.restrict(builder.variable(variable), values)
    if builder.domains.learning or may_drop:
        find_aliases(builder, may_drop)
    for linear in problem.linears:
        builder.settings.pace(len(linear.variables) + 2)
        add_linear(builder, linear)
    for clause in problem.clauses:
        builder.settings.pace(len(clause))
        builder.add_clause([builder.resolved(literal) for literal in clause])
    functions = posting_functions()
    for number in range(len(problem.rows)):
        if number % 64 == 63:
            builder.settings.checkpoint()
        row = problem.rows[number]
        functions[row.kind](builder, **row.arguments())
    if builder.domains.learning and builder.feasible:
        channel_equations(builder, problem)
    if problem.objective:
        add_objective(builder)


def finish(builder: Builder) -> None:
    engine = builder.engine
    if builder.groups and builder.feasible:
        # Narrower domains need fewer flags, and show which groups have no value to spare.
        engine.pause_at = builder.domains.work + EARLY_PROPAGATION
        builder.require(engine.propagate() != CONFLICT and post_groups(builder))
    if builder.domains.learning and builder.feasible:
        carry_holes(builder)


def load(problem: Problem, settings: Settings, learning: bool, may_drop: bool = False) -> Builder:
    builder = Builder(problem, settings, learning)
    add_constraints(builder, may_drop)
    finish(builder)
    return builder


def loading_work(problem: Problem) -> i64:
    return 50 * len(problem.lower) + 150 * (len(problem.linears) + len(problem.clauses))


def add_linear(builder: Builder, row: Linear) -> None:
    if _holds_within_bounds(builder.problem, row):
        return
    guard = builder.resolved(row.guard)
    variables, coefficients, bound = over_flags(builder, row)
    if row.relation == AT_MOST:
        builder.add_at_most(guard, variables, coefficients, bound)
    elif row.relation != EQUAL:
        if not forbid_by_clauses(builder, guard, variables, coefficients, bound):
            builder.add_not_equal(guard, variables, coefficients, bound)
    elif _can_reach_bound(builder.problem, row):
        builder.add_equal(guard, variables, coefficients, bound)
    else:
        builder.add_at_most(guard, vec[i64](), vec[i64](), -1)


def _holds_within_bounds(problem: Problem, row: Linear) -> bool:
    """Most short rows do when a solution is being checked."""
    if row.relation != AT_MOST:
        return row.relation != EQUAL and not _can_reach_bound(problem, row)
    is_short = len(row.variables) <= 2
    return is_short and problem.sum_range(row.variables, row.coefficients)[1] <= row.bound


def _can_reach_bound(problem: Problem, row: Linear) -> bool:
    least, greatest = problem.sum_range(row.variables, row.coefficients)
    return least <= row.bound <= greatest


def add_objective(builder: Builder) -> None:
    problem = builder.problem
    variables = builder.variables(list(problem.objective))
    coefficients = integers(list(problem.objective.values()))
    scale: i64 = 0
    for coefficient in coefficients:
        scale = greatest_common_divisor(abs(coefficient), scale)
    builder.objective_scale = scale
    if len(variables) == 1:
        builder.objective = variables[0] if coefficients[0] > 0 else variables[0] ^ 1
        return
    for term in range(len(coefficients)):
        coefficients[term] //= scale
    least, greatest = problem.objective_range()
    builder.objective = builder.domains.new_variable(least // int(scale), greatest // int(scale))
    builder.add_at_most(TRUE, append(variables, builder.objective), append(coefficients, -1), 0)
