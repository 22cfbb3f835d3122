"""Decides whether several answers to one model can all be true.

Every solution in an answer has passed the evaluator, so it is a fact. Infeasibility, bounds and
counts are only claims, and whoever made a claim that a solution refutes is at fault.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from unanim.support.text import plural

TOLERANCE = 1e-5
"""By what share of its size, or of 1, a solution over real variables must beat a bound."""

Solution = tuple[int, ...]
"""The values of a model's variables, in the order of their declaration."""


class RunStatus(StrEnum):
    """A `Status`, or the reason why a run has none; from the strongest to the weakest."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"
    KILLED = "killed"
    """It ran on past its time limit."""
    OUT_OF_MEMORY = "out-of-memory"
    ERROR = "error"
    """It crashed, raised an error or gave a solution that the evaluator rejects."""


class Sense(StrEnum):
    MINIMIZE = "min"
    MAXIMIZE = "max"

    @staticmethod
    def of(sense: str | None) -> "Sense | None":
        """From a model's `sense`."""
        return None if sense is None else Sense[sense.upper()]

    @property
    def sign(self) -> int:
        """Times this, a smaller objective is better."""
        return 1 if self is Sense.MINIMIZE else -1


class Verdict(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Dispute(StrEnum):
    """What a fault is about."""

    ERROR = "error"
    HANG = "hang"
    FEASIBILITY = "feasibility"
    BOUND = "bound"
    SOLUTIONS = "solutions"


@dataclass(frozen=True)
class Answer:
    """What one solver says about one model."""

    status: RunStatus
    sense: Sense | None = None
    objective: float | None = None
    bound: float | None = None
    count: int | None = None
    counting: bool = False
    """Whether the question was how many solutions there are."""
    solutions: frozenset[Solution] = frozenset()
    exhaustive: bool = False
    """Whether the solver claims that `solutions` holds them all."""
    note: str = ""
    approximate: bool = False
    """Whether real variables or computed costs make its figures hold only within a tolerance."""

    @staticmethod
    def counted(count: int) -> "Answer":
        status = RunStatus.FEASIBLE if count else RunStatus.INFEASIBLE
        return Answer(status, count=count, counting=True)

    @property
    def has_solution(self) -> bool:
        return self.status in (RunStatus.OPTIMAL, RunStatus.FEASIBLE) or bool(self.solutions)

    @property
    def conclusive(self) -> bool:
        """Whether it settles the question."""
        if self.status is RunStatus.FEASIBLE:
            return self.count is not None if self.counting else self.sense is None
        return self.status in (RunStatus.OPTIMAL, RunStatus.INFEASIBLE, RunStatus.UNBOUNDED)


class Fault(NamedTuple):
    """A failure, or a contradiction between two answers."""

    dispute: Dispute
    solver: str
    message: str
    other: str | None = None
    """Who says otherwise."""
    proven: bool = True
    """False if it could as well be `other` that is wrong."""
    witness: Solution | None = None
    """A solution that refutes the claim."""

    @property
    def suspects(self) -> tuple[str, ...]:
        return (self.solver,) if self.proven or self.other is None else (self.solver, self.other)


def combine(answers: Sequence[Answer]) -> Answer:
    """One answer for several models: the weakest status, and the sums of the figures."""
    ranks = {status: place for place, status in enumerate(RunStatus)}
    weakest = max(answers, key=lambda answer: ranks[answer.status])

    def total(figures: list[Any]) -> Any:
        return None if None in figures else sum(filter(None, figures))

    count = total([answer.count for answer in answers])
    return replace(
        weakest,
        status=RunStatus.FEASIBLE if count else weakest.status,
        objective=total([answer.objective for answer in answers]),
        bound=total([answer.bound for answer in answers]),
        count=count,
    )


def find_faults(answers: Mapping[str, Answer], hangs: bool = False) -> list[Fault]:
    """The strongest case against each solver. Being killed is a fault only if `hangs` is set."""
    faults = {}
    for solver, answer in answers.items():
        if hangs and answer.status in (RunStatus.KILLED, RunStatus.OUT_OF_MEMORY):
            faults[solver] = Fault(Dispute.HANG, solver, f"{solver} {answer.note}")
        if fault := next(_proven_faults(solver, answer, answers), None):
            faults[solver] = fault
    counts = [
        (solver, answer.count)
        for solver, answer in answers.items()
        if answer.count is not None and solver not in faults
    ]
    for solver, count in counts:
        for other, other_count in counts:
            if count < other_count and solver not in faults:
                message = (
                    f"{solver} counts {plural(count, 'solution')}, but {other} counts {other_count}"
                )
                faults[solver] = Fault(Dispute.SOLUTIONS, solver, message, other, proven=False)
    return list(faults.values())


def agreement(answers: Mapping[str, Answer], faults: list[Fault]) -> dict[str, bool | None]:
    """For each solver: False if it is suspect, True if another confirms it, and otherwise None."""
    suspects = {suspect for fault in faults for suspect in fault.suspects}
    sound = {solver for solver, answer in answers.items() if answer.conclusive} - suspects
    confirmed = sound if len(sound) > 1 else set()
    return {
        solver: False if solver in suspects else True if solver in confirmed else None
        for solver in answers
    }


def _proven_faults(solver: str, answer: Answer, answers: Mapping[str, Answer]) -> Iterator[Fault]:
    if answer.status is RunStatus.ERROR:
        yield Fault(Dispute.ERROR, solver, f"{solver} failed: {answer.note}")
    # Another solver's evidence comes first, as it is what a reader can check.
    for other in sorted(answers, key=lambda name: name == solver):
        for dispute, claim, fact, witnesses in _refutations(answer, answers[other]):
            message = f"{solver} {claim}, but {'it' if other == solver else other} {fact}"
            yield Fault(dispute, solver, message, other, witness=min(witnesses, default=None))
    if answer.exhaustive and answer.count not in (None, len(answer.solutions)):
        message = f"{solver} counts {answer.count} in all, but lists {len(answer.solutions)}"
        yield Fault(Dispute.SOLUTIONS, solver, message)


def _refutations(
    answer: Answer, evidence: Answer
) -> Iterator[tuple[Dispute, str, str, frozenset[Solution]]]:
    """Each claim of `answer` that the solutions in `evidence` refute, and those solutions."""
    found = evidence.solutions
    if answer.status is RunStatus.INFEASIBLE and evidence.has_solution:
        yield Dispute.FEASIBILITY, "says that there is no solution", "found one", found
    if answer.status is RunStatus.INFEASIBLE and evidence.status is RunStatus.UNBOUNDED:
        yield Dispute.FEASIBILITY, "says that there is no solution", "found ever better ones", found
    optimal = answer.status is RunStatus.OPTIMAL
    bound = answer.objective if optimal else answer.bound
    if answer.sense is not None and bound is not None:
        claim = f"says that {bound} is optimal" if optimal else f"says that nothing beats {bound}"
        slack = TOLERANCE * max(1, abs(bound)) if answer.approximate or evidence.approximate else 0
        worth = evidence.objective
        if worth is not None and answer.sense.sign * (worth - bound) < -slack:
            yield Dispute.BOUND, claim, f"found a solution worth {worth}", found
        if evidence.status is RunStatus.UNBOUNDED:
            yield Dispute.BOUND, claim, "found that the objective is unbounded", found
    if answer.exhaustive and (missed := found - answer.solutions):
        claim = f"lists {plural(len(answer.solutions), 'solution')} in all"
        yield Dispute.SOLUTIONS, claim, f"found {len(missed)} that it misses", missed
    if answer.count is not None and answer.count < len(found):
        yield Dispute.SOLUTIONS, f"counts {answer.count} in all", f"found {len(found)}", found
