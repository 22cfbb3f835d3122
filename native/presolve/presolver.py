"""The order of the reductions."""

from typing import Final

from unanim.native.loading.load import loading_work
from unanim.native.presolve.conditions import forbid_equal_values, guard_big_m_rows
from unanim.native.presolve.dominance import fix_dominated
from unanim.native.presolve.duals import Locks, fix_by_locks
from unanim.native.presolve.duplicates import drop_duplicates
from unanim.native.presolve.elimination import eliminate_unused
from unanim.native.presolve.functions import simplify_functions
from unanim.native.presolve.linears import simplify_linears
from unanim.native.presolve.permutations import add_totals, equate_indices
from unanim.native.presolve.probing import probe
from unanim.native.presolve.reduction import Reduction
from unanim.native.presolve.tabulation import tabulate
from unanim.native.problem import Problem
from unanim.native.settings import Settings

MAX_ROUNDS: Final = 4
WORTHWHILE_ROUND: Final = 100
"""Another round follows one that has made a change for every so many constraints."""
WORTHWHILE_START: Final = 20
"""The same, for starting the searches afresh."""
DECISIVE_RULES: Final = ("symmetries", "totals of permutations", "equal indices", "tables")
"""One use of these can shrink the search many times over."""
LEAST_PROBING: Final = 1 << 20
PROBING_PER_LOADING: Final = 2


def presolve(problem: Problem, settings: Settings, keeps_solutions: bool) -> Reduction:
    """It raises `InfeasibleError` if it finds that there is no solution."""
    reduction = Reduction(problem, settings, keeps_solutions)
    if not keeps_solutions:
        probe(reduction, LEAST_PROBING + PROBING_PER_LOADING * loading_work(problem))
    for number in range(MAX_ROUNDS):
        changes = reduction.changes
        equate_indices(reduction)
        _simplify(reduction)
        if number == 0:
            forbid_equal_values(reduction)
            add_totals(reduction)
            simplify_linears(reduction)
        drop_duplicates(reduction)
        if not keeps_solutions:
            eliminate_unused(reduction)
            fix_by_locks(reduction, Locks(reduction))
            if number < 2:
                fix_dominated(reduction, Locks(reduction))
        if WORTHWHILE_ROUND * (reduction.changes - changes) <= problem.index.constraint_count:
            break
    _simplify(reduction)
    guard_big_m_rows(reduction)
    tabulate(reduction)
    return reduction


def is_worthwhile(reduction: Reduction, original: Problem) -> bool:
    """Whether it makes up for what the searches have learned so far."""
    counts = reduction.counts
    is_broad = WORTHWHILE_START * sum(counts.values()) > original.index.constraint_count
    return is_broad or not counts.keys().isdisjoint(DECISIVE_RULES)


def _simplify(reduction: Reduction) -> None:
    """It leaves no linear row without a term."""
    if not reduction.keeps_solutions:
        reduction.merge()
    simplify_functions(reduction)
    simplify_linears(reduction)
