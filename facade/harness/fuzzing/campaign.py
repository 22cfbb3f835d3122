"""Checks solvers on many random cases, all in one worker for as long as it lives."""

import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from unanim.harness.fuzzing.cases import make_case
from unanim.harness.isolation.process import Lost
from unanim.harness.isolation.worker import START_SECONDS, Worker
from unanim.harness.runs import RunSettings, Solver
from unanim.harness.shrinking.reproducer import Finding, investigate
from unanim.harness.shrinking.trials import Trials, examine
from unanim.harness.solvers import BackendSolver, BruteForce, answer_from
from unanim.harness.verdict import Answer, Dispute, Fault, RunStatus, find_faults
from unanim.model import Model

CHECKED, UNSUPPORTED, TIMED_OUT, FAULTY = OUTCOMES = (
    "checked",
    "unsupported",
    "timed out",
    "faulty",
)
BATCH = 2000
"""Cases for each worker, which bounds what a solver's leaks can add up to."""


@dataclass(frozen=True)
class Checked:
    """One case's outcome for each solver, and each fault with the question that showed it."""

    outcomes: dict[str, str]
    faults: list[tuple[Fault, RunSettings]]


@dataclass
class Campaign:
    solvers: Sequence[Solver]
    seed: int
    limits: RunSettings
    reproducers: Path | None
    cases: int = 0
    tally: dict[str, Counter[str]] = field(default_factory=dict)

    def run(
        self, numbers: range, seconds: float = math.inf
    ) -> Generator[tuple[int, list[Finding]], None, None]:
        """Yield each case's number and findings, until the cases or the time run out."""
        deadline = time.monotonic() + seconds
        self.tally = {solver.name: Counter() for solver in self.solvers}
        for start in range(0, len(numbers), BATCH):
            with closing(self._checked(numbers[start : start + BATCH])) as outcomes:
                for number, checked in outcomes:
                    yield number, self._record(number, checked)
                    if time.monotonic() > deadline:
                        return

    def _checked(self, numbers: range) -> Generator[tuple[int, Checked], None, None]:
        """Each case's outcome, from a new worker whenever one is lost."""
        patience = 2 * self.limits.patience * len(self.solvers)
        while numbers:
            try:
                with Worker[Any](self.limits.memory_limit_mb) as worker:
                    worker.submit(
                        partial(_check_all, self.solvers, self.seed, numbers, self.limits)
                    )
                    worker.receive(START_SECONDS)
                    while numbers:
                        yield numbers[0], worker.receive(patience)
                        numbers = numbers[1:]
            except Lost as loss:
                yield numbers[0], self._check_apart(numbers[0], loss)
                numbers = numbers[1:]

    def _check_apart(self, number: int, loss: Lost) -> Checked:
        """Find out whose fault it was that a worker was lost."""
        with Trials() as trials:
            checked = _check(self.solvers, self.seed, number, self.limits, trials.answer)
        if checked.faults:
            return checked
        message = f"the worker {loss}, though no back end does so on this case alone"
        return replace(checked, faults=[(Fault(Dispute.ERROR, "", message), self.limits)])

    def _record(self, number: int, checked: Checked) -> list[Finding]:
        self.cases += 1
        for name, outcome in checked.outcomes.items():
            self.tally[name][outcome] += 1
        findings = []
        for fault, question in checked.faults:
            model = make_case(self.seed, number, self.limits).model
            folder = self.reproducers if fault.solver else None
            findings.append(investigate(fault, model, self.solvers, question, folder))
        return findings


def with_variants(solvers: Sequence[Solver]) -> list[Solver]:
    """The native engine has two search loops, and plain `native` stands for both."""
    variants: dict[str, Solver] = {}
    for solver in solvers:
        if solver.name == "native":
            names = ["native+learning=true", "native+learning=false"]
            variants |= {name: BackendSolver.parse(name) for name in names}
        else:
            variants[solver.name] = solver
    return list(variants.values())


def _check_all(
    solvers: Sequence[Solver], seed: int, numbers: range, limits: RunSettings
) -> Iterator[object]:
    yield [solver.load() for solver in solvers]
    for number in numbers:
        yield _check(solvers, seed, number, limits, examine)


def _check(
    solvers: Sequence[Solver],
    seed: int,
    number: int,
    limits: RunSettings,
    ask: Callable[[Solver, Model, RunSettings], Answer],
) -> Checked:
    case = make_case(seed, number, limits)
    truths = [answer_from(case.solutions, case.model, question) for question in case.questions]
    checked = Checked({}, [])
    for solver in solvers:
        outcome = CHECKED
        for question, truth in zip(case.questions, truths, strict=True):
            answer = ask(solver, case.model, question)
            if faults := find_faults({solver.name: answer, BruteForce.name: truth}, hangs=True):
                checked.faults.append((faults[0], question))
                outcome = FAULTY
            elif answer.status is RunStatus.UNSUPPORTED:
                outcome = UNSUPPORTED
            elif not answer.conclusive or (question.listing and not answer.exhaustive):
                outcome = TIMED_OUT
            if outcome != CHECKED:
                break
        checked.outcomes[solver.name] = outcome
    return checked
