"""Moves the exact searches to a presolved problem, while the heuristics keep the original."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.costs import costs_of
from unanim.native.presolve.cliques import with_cliques
from unanim.native.presolve.one_hot import encode_one_hot
from unanim.native.presolve.presolver import is_worthwhile, presolve
from unanim.native.presolve.reduction import InfeasibleError, Reduction
from unanim.native.presolve.symmetry.breaking import Breaking
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.cores.worker import CoreWorker
from unanim.native.solving.tree_workers import TreeWorker
from unanim.native.specialists.registry import find_specialists
from unanim.native.workers.effort import Effort
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.worker import Specialist, Worker

MAX_SYMMETRY_TERMS: Final = 500_000
MANY_ALIASES: Final = 4
"""With one variable in so many, dropping them repays a fresh start."""


@final
class Mirror:
    """The incumbent of a presolved problem, kept in step with that of the original.

    A solution from outside only guides the search here, for presolve may have removed it.
    """

    def __init__(
        self, outer: Incumbent, reduction: Reduction, problem: Problem, breaking: Breaking | None
    ) -> None:
        self.outer = outer
        self.reduction = reduction
        self.breaking = breaking
        settings = outer.settings.with_hint(reduction.reduce_values(outer.settings.hint))
        if problem.objective:
            problem.costs = costs_of(problem, settings)
        self.inner = Incumbent(problem, settings)
        self.inner.statistics = outer.statistics
        self.known = 0
        """How many of the outer improvements it has taken or made."""

    def pull(self, needs_latest: bool) -> None:
        """Mapping a solution takes linear time, so asking who is ready makes do with an old one."""
        inner, outer = self.inner, self.outer
        is_due = (needs_latest or inner.solution is None) and self.known < outer.improvements
        if outer.solution is not None and is_due:
            self.known = outer.improvements
            solution = self.reduction.problem.lower[:]
            values = self.reduction.reduce_values(dict(enumerate(outer.solution)))
            for variable, value in values.items():
                solution[variable] = value
            inner.solution = self.breaking.leader_of(solution) if self.breaking else solution
            inner.improvements = max(inner.improvements + 1, outer.improvements)
        inner.objective = outer.objective
        inner.raise_bound(outer.bound)

    def push(self) -> None:
        inner, outer = self.inner, self.outer
        if inner.solution is not None and inner.objective < outer.objective:
            outer.accept(self.reduction.restore(inner.solution))
            self.known = outer.improvements
        outer.raise_bound(inner.bound)
        outer.offer_work += inner.offer_work
        inner.offer_work = 0


@final
class PresolvedWorker(Worker):
    """Stands for a worker on the presolved problem."""

    def __init__(self, worker: Worker, mirror: Mirror) -> None:
        super().__init__(worker.name, worker.role, worker.patience)
        self.worker = worker
        self.mirror = mirror
        self._copy_state()

    def is_ready(self, incumbent: Incumbent) -> bool:
        self.mirror.pull(False)
        return self.mirror.inner.is_proven() or self.worker.is_ready(self.mirror.inner)

    def step(self, incumbent: Incumbent, work: i64) -> None:
        mirror = self.mirror
        mirror.pull(True)
        self.worker.progress_at = self.progress_at
        try:
            if not mirror.inner.is_proven():
                self.worker.step(mirror.inner, work)
        finally:
            mirror.push()
            self._copy_state()

    def pace(self) -> float:
        return self.worker.pace()

    def _copy_state(self) -> None:
        worker = self.worker
        self.role = worker.role
        self.patience = worker.patience
        self.spent = worker.spent
        self.progress_at = worker.progress_at
        self.is_opening = worker.is_opening
        self.is_retired = worker.is_retired


def move_to_presolved(effort: Effort) -> bool:
    """Presolve and, if that has gained enough, start the exact searches afresh."""
    incumbent = effort.incumbent
    settings = incumbent.settings
    workers = [account.worker for account in effort.accounts]
    specialists = [worker for worker in workers if isinstance(worker, Specialist)]
    try:
        reduction = presolve(incumbent.problem, settings, _needs_all(incumbent, specialists))
        # A specialist that adds to the searches would miss its variables.
        is_bound = any(each.strengthens() and not each.is_general for each in specialists)
        if not (reduction.keeps_solutions or is_bound):
            encode_one_hot(reduction)
    except InfeasibleError:
        incumbent.prove()
        return False
    problem = reduction.problem
    is_freed = _frees_aliases(incumbent.problem, specialists)
    joining: list[Specialist] = []
    breaking: Breaking | None = None
    if not reduction.keeps_solutions:
        specialists_problem = with_cliques(reduction)
        joining = _joining(specialists, specialists_problem, settings)
        specialists = joining + [each for each in specialists if not each.is_general]
        if problem.index.terms() <= MAX_SYMMETRY_TERMS and not _needs_all(incumbent, joining):
            breaking = Breaking(reduction)
    if not (is_worthwhile(reduction, incumbent.problem) or is_freed or settings.is_eager):
        return False
    gains = [f"{rule} {count:,}" for rule, count in reduction.counts.items()]
    settings.log(f"deeper presolve: {', '.join(gains) or 'no change'}")
    if joining:
        mirror = Mirror(incumbent, reduction, specialists_problem, None)
        for specialist in joining:
            effort.replace(PresolvedWorker(specialist, mirror))
    mirror = Mirror(incumbent, reduction, breaking.problem if breaking else problem, breaking)
    for worker in workers:
        if isinstance(worker, TreeWorker):
            search = TreeWorker(worker.learning, specialists, incumbent.statistics)
            effort.replace(PresolvedWorker(search, mirror))
        elif isinstance(worker, CoreWorker):
            effort.replace(PresolvedWorker(CoreWorker(), mirror))
    return True


def _frees_aliases(problem: Problem, specialists: list[Specialist]) -> bool:
    """Whether the engines keep many Booleans only for a relaxation that has been given up."""
    lenders = [each for each in specialists if each.strengthens()]
    if not lenders or not all(each.is_general and each.is_retired for each in lenders):
        return False
    names = [test for test in problem.index.reifications() if len(test.row.variables) == 1]
    return MANY_ALIASES * len(names) > len(problem.lower)


def _joining(known: list[Specialist], problem: Problem, settings: Settings) -> list[Specialist]:
    """The general ones that have not given up, and those for a structure that presolve shows."""
    names = {each.name for each in known}
    moving = {each.name for each in known if each.is_general and not each.is_retired}
    found = find_specialists(problem, settings)
    new = [each for each in found if each.name not in names]
    most = max([len(each.covered_rows()) for each in new], default=0)
    is_main = 2 * most >= problem.index.constraint_count
    return [each for each in found if each.name in moving or (is_main and each in new)]


def _needs_all(incumbent: Incumbent, specialists: list[Specialist]) -> bool:
    """Whether presolve must keep every solution.

    Advice and hints say which solution is wanted. A specialist that strengthens the searches may
    itself keep only some of the best solutions, and perhaps not those that presolve would.
    """
    problem = incumbent.problem
    if problem.advice and problem.is_advice_binding:
        return True
    if incumbent.settings.hint and incumbent.solution is None:
        return True
    return any(each.needs_all_solutions() for each in specialists)
